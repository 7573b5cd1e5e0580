package dev.weir.server;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFileTest {
    @TempDir
    Path folder;

    @Test
    void aFileSavedOnWindowsReadsTheSame() throws IOException {
        Path file = Files.writeString(folder.resolve("a"), "\ufeffbroker.id=1\r\n# note\r\nbroker.rack : Zürich\r\n");

        assertThat(SettingsFile.read(file)).isEqualTo(Map.of("broker.id", "1", "broker.rack", "Zürich"));
    }

    @Test
    void whatCannotBeReadIsNamedWithItsCause() throws IOException {
        assertRefused(folder.resolve("missing"), "no such file");
        assertRefused(folder, "directory");
        assertRefused(Files.writeString(folder.resolve("wide"), "broker.id=1", UTF_16), "not UTF-8");
        assertRefused(Files.writeString(folder.resolve("escape"), "log.dirs=C:\\users"), "backslash");
        assertRefused(Files.write(folder.resolve("large"), new byte[2 << 20]), "too large");
    }

    private static void assertRefused(Path file, String cause) {
        assertThatThrownBy(() -> SettingsFile.read(file))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(file.toString(), cause);
    }
}
