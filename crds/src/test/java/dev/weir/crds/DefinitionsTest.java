package dev.weir.crds;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.crdv2.generator.CRDGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionsTest {
    private static final Path COMMITTED = Path.of("../k8s/crds");

    @Test
    void theCommittedDefinitionsAreThoseOfTheTypes(@TempDir Path scratch) throws IOException {
        Path generated = Boolean.getBoolean("weir.regenerate") ? COMMITTED : scratch;
        new CRDGenerator()
                .customResourceClasses(MetadataShard.class)
                .withMinQuotes(true)
                .inOutputDir(generated.toFile())
                .generate();

        assertThat(filesIn(COMMITTED))
                .as("k8s/crds, which `mvn -pl crds test -Dweir.regenerate=true` rewrites")
                .isNotEmpty()
                .isEqualTo(filesIn(generated));
    }

    private static Map<String, String> filesIn(Path folder) throws IOException {
        Map<String, String> files = new TreeMap<>();
        try (var entries = Files.newDirectoryStream(folder)) {
            for (Path file : entries) {
                files.put(file.getFileName().toString(), Files.readString(file));
            }
        }
        return files;
    }
}
