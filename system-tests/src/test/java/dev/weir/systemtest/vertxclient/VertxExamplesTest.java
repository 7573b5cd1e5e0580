package dev.weir.systemtest.vertxclient;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Child;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Shared;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Builds and runs the manual's examples as a user would: outside the checkout, with the client from a Maven repository. */
class VertxExamplesTest {
    private static final Path EXAMPLES = Folders.ROOT.resolve("client/examples");
    private static final String SOURCE = "src/main/java/example/Examples.java";
    private static final String VERSION = System.getProperty("weir.version");

    @Test
    void theManualShowsOnlyCodeOfTheExamples() throws IOException {
        String source = Files.readString(EXAMPLES.resolve(SOURCE)).replaceAll("\\s", "");
        String manual = Files.readString(Folders.ROOT.resolve("docs/client.md"));

        assertThat(Pattern.compile("```java(.*?)```", Pattern.DOTALL)
                        .matcher(manual)
                        .results())
                .isNotEmpty()
                .allSatisfy(block -> assertThat(source).contains(block.group(1).replaceAll("\\s", "")));
        assertThat(manual).contains("<version>" + VERSION + "</version>");
    }

    @ParameterizedTest
    @CsvSource({"4.5.27, netty-buffer-4.1", "5.0.5, netty-buffer-4.2"})
    void runOnVertx(String vertxVersion, String netty, @TempDir Path scratch) throws IOException {
        Path project = scratch.resolve("project");
        for (String file : List.of("pom.xml", SOURCE)) {
            Files.createDirectories(project.resolve(file).getParent());
            Files.copy(EXAMPLES.resolve(file), project.resolve(file));
        }
        Path jars = project.resolve("class-path");
        String javaHome = System.getProperty("java.home");
        List<String> build = List.of(
                "mvn",
                "-B",
                "-q",
                "-f",
                project.toString(),
                "-Dmaven.repo.local=" + install(scratch.resolve("repository")),
                "-Dvertx.version=" + vertxVersion,
                "-Dmdep.outputFile=" + jars,
                "compile",
                "dependency:build-classpath");
        Child.start("examples-build", build, Map.of("JAVA_HOME", javaHome, "MAVEN_OPTS", "-XX:TieredStopAtLevel=1"))
                .result();
        String classPath = Files.readString(jars) + File.pathSeparator + project.resolve("target/classes");
        assertThat(classPath).contains("vertx-core-" + vertxVersion, netty).doesNotContain("kafka", "micrometer");

        for (Target target : Target.values()) {
            List<String> run = List.of(
                    javaHome + "/bin/java",
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    classPath,
                    "example.Examples",
                    target.broker().address(),
                    Shared.uniqueName("example"));
            assertThat(Child.start("examples", run).result().lines())
                    .as("the output with " + target)
                    .containsExactly(
                            "3 partitions",
                            "stored at offset 0",
                            "order-17 is paid",
                            "saved order-17 as paid",
                            "wrote all lines",
                            "0 of 0 moves");
        }
    }

    /** A repository that has Weir's artifacts of its own, and links to the developer's for all others. */
    private static Path install(Path repository) throws IOException {
        Files.createDirectories(repository);
        for (Path group : Folders.list(Path.of(System.getProperty("maven.repository")), "")) {
            if (!group.endsWith("dev")) {
                Files.createSymbolicLink(repository.resolve(group.getFileName()), group);
            }
        }
        for (String module : List.of("", "protocol", "placement", "client")) {
            String artifact = module.isEmpty() ? "weir" : "weir-" + module;
            Path folder = Files.createDirectories(repository.resolve("dev/weir/" + artifact + "/" + VERSION));
            Path source = Folders.ROOT.resolve(module);
            Files.copy(source.resolve("pom.xml"), folder.resolve(artifact + "-" + VERSION + ".pom"));
            if (!module.isEmpty()) {
                String jar = folder.resolve(artifact + "-" + VERSION + ".jar").toString();
                int status = ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                "cf",
                                jar,
                                "-C",
                                source.resolve("target/classes").toString(),
                                ".");
                assertThat(status).isZero();
            }
        }
        return repository;
    }
}
