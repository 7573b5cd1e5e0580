package dev.weir.protocol.generator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the generated code does is tested in the protocol module, against Kafka's own classes. */
class GeneratorTest {
    private static final String ID = "{'name': 'Id', 'type': 'int32', 'versions': '0+'}";

    @TempDir
    Path schemas;

    @TempDir
    Path output;

    @Test
    void touchesOnlyWhatChangedAndRemovesWhatIsGone() throws IOException {
        writeSchema("Kept", ID);
        writeSchema("Changed", ID);
        Path removed = writeSchema("Removed", ID);
        generate();
        FileTime longAgo = FileTime.fromMillis(0);
        Files.setLastModifiedTime(generated("Kept"), longAgo);

        writeSchema("Changed", ID.replace("int32", "int64"));
        Files.delete(removed);
        generate();

        assertThat(Files.getLastModifiedTime(generated("Kept"))).isEqualTo(longAgo);
        assertThat(generated("Changed")).content().contains("public long id;");
        assertThat(generated("Removed")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'type': 'int33', 'versions': '0+'                           | unknown type int33
            'type': 'int32'                                             | 'versions' is missing
            'type': 'int32', 'versions': '0..1'                         | not a version range
            'type': 'int32', 'versions': '0+', 'nullableVersions': '0+' | cannot be null
            'type': 'string', 'versions': '0+', 'default': 'null'       | not nullable
            'type': 'int32', 'versions': '0+', 'tag': 0                 | only flexible versions have tags
            'type': 'records', 'versions': '1+', 'tag': 0               | records cannot be inside a tagged field
            'type': '[][]int32', 'versions': '0+'                       | cannot hold arrays
            """)
    void aWrongFieldIsNamedWithItsFile(String field, String problem) throws IOException {
        writeSchema("Wrong", "{'name': 'Broken', " + field + "}");

        assertThatThrownBy(this::generate).hasMessageContainingAll("Wrong.json", "field Broken", problem);
    }

    @Test
    void aNameThatKafkaLacksIsRefused() throws IOException {
        Files.writeString(schemas.resolve("from-kafka.txt"), "Produse\n");

        assertThatThrownBy(this::generate).hasMessageContaining("no schema or API named Produse");
    }

    private Path writeSchema(String name, String fields) throws IOException {
        Path file = Files.createDirectories(schemas.resolve("log")).resolve(name + ".json");
        return Files.writeString(
                file,
                "{'type': 'data', 'name': '%s', 'validVersions': '0-1', 'flexibleVersions': '1+', 'fields': [%s]}"
                        .formatted(name, fields)
                        .replace('\'', '"'));
    }

    private void generate() throws IOException {
        Generator.generate(schemas, "base", output);
    }

    private Path generated(String name) {
        return output.resolve("base/log/message/" + name + ".java");
    }
}
