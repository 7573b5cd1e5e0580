package dev.weir.server;

import dev.weir.broker.config.ConfigLoader;
import dev.weir.broker.runtime.StartupException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** A broker's properties file. */
final class SettingsFile {
    private static final long MAX_BYTES = 1 << 20;
    private static final String BYTE_ORDER_MARK = "\ufeff";

    private SettingsFile() {}

    /** The file's settings, if there is one, under this process's environment. */
    static ConfigLoader.Loaded load(@Nullable Path file) {
        return ConfigLoader.load(file == null ? Map.of() : read(file), System.getenv());
    }

    static Map<String, String> read(Path file) {
        Properties properties = new Properties();
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw unreadable(file, "it is over 1 MB, too large to be a properties file", null);
            }
            String text = Files.readString(file);
            properties.load(new StringReader(text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text));
        } catch (NoSuchFileException e) {
            throw unreadable(file, "there is no such file", e);
        } catch (AccessDeniedException e) {
            throw unreadable(file, "permission denied", e);
        } catch (CharacterCodingException e) {
            throw unreadable(file, "it is not UTF-8 text; save it as UTF-8", e);
        } catch (IllegalArgumentException e) {
            throw unreadable(file, "it has a \\u that is not a Unicode escape; write a backslash as \\\\", e);
        } catch (IOException e) {
            throw unreadable(file, String.valueOf(e.getMessage()), e);
        }
        Map<String, String> settings = new HashMap<>();
        properties.forEach((key, value) -> settings.put((String) key, (String) value));
        return settings;
    }

    private static StartupException unreadable(Path file, String reason, @Nullable Exception cause) {
        return new StartupException("cannot read " + file + ": " + reason, cause);
    }
}
