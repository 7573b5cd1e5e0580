package dev.weir.protocol.generator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Generates a module's message classes.
 *
 * <p>Each folder {@code a} under the schemas folder becomes the package {@code <base>.a.message}, and the schemas folder
 * itself {@code <base>.message}. A folder holds schemas as {@code *.json}, and may name in {@code from-kafka.txt}
 * further ones to take from Apache Kafka's jars. Requests also get {@code <base>.ApiKey}.
 *
 * <p>A file whose text is unchanged is not touched, so that nothing is compiled again without need.
 */
public final class Generator {
    private static final String KAFKA_LIST = "from-kafka.txt";

    private final Path output;
    private final Set<Path> generated = new HashSet<>();

    private Generator(Path output) {
        this.output = output;
    }

    /** Takes the schemas folder, the base package and the output folder. */
    public static void main(String[] arguments) throws IOException {
        generate(Path.of(arguments[0]), arguments[1], Path.of(arguments[2]));
    }

    static void generate(Path schemas, String basePackage, Path output) throws IOException {
        Generator generator = new Generator(output);
        generator.generateFolder(schemas, basePackage);
        generator.deleteStaleFiles();
    }

    private void generateFolder(Path folder, String packageName) throws IOException {
        List<Schema> schemas = new ArrayList<>();
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.sorted().toList()) {
                String name = entry.getFileName().toString();
                if (Files.isDirectory(entry)) {
                    generateFolder(entry, packageName + "." + name);
                } else if (name.endsWith(".json")) {
                    schemas.add(parse(entry.toString(), Files.readString(entry)));
                } else if (name.equals(KAFKA_LIST)) {
                    schemas.addAll(readKafkaSchemas(entry));
                }
            }
        }
        String messagePackage = packageName + ".message";
        for (Schema schema : schemas) {
            write(messagePackage, schema.name(), MessageClass.generate(messagePackage, schema));
        }
        if (!schemas.isEmpty()) {
            write(messagePackage, "package-info", """
            /** Message classes, generated from schemas. */
            @org.jspecify.annotations.NullMarked
            package %s;
            """.formatted(messagePackage));
        }
        List<Schema> requests = schemas.stream().filter(Schema::isRequest).toList();
        if (!requests.isEmpty()) {
            write(packageName, "ApiKey", ApiKeyEnum.generate(packageName, messagePackage, requests));
        }
    }

    private static List<Schema> readKafkaSchemas(Path list) throws IOException {
        List<Schema> schemas = new ArrayList<>();
        for (String line : Files.readAllLines(list)) {
            String name = line.strip();
            if (name.isEmpty() || name.startsWith("#")) {
                continue;
            }
            if (Generator.class.getResource(kafkaResource(name + "Request")) == null) {
                schemas.add(readKafkaSchema(name));
            } else {
                schemas.add(readKafkaSchema(name + "Request"));
                schemas.add(readKafkaSchema(name + "Response"));
            }
        }
        return schemas;
    }

    private static Schema readKafkaSchema(String name) throws IOException {
        try (InputStream in = Generator.class.getResourceAsStream(kafkaResource(name))) {
            if (in == null) {
                throw new IllegalArgumentException("Apache Kafka's jars have no schema or API named " + name);
            }
            return parse(name, new String(in.readAllBytes(), UTF_8));
        }
    }

    private static String kafkaResource(String name) {
        return "/common/message/" + name + ".json";
    }

    private static Schema parse(String origin, String json) {
        try {
            return SchemaParser.parse(json);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(origin + ": " + e.getMessage(), e);
        }
    }

    private void write(String packageName, String className, String text) throws IOException {
        Path folder = Files.createDirectories(output.resolve(packageName.replace('.', '/')));
        Path file = folder.resolve(className + ".java");
        if (!generated.add(file)) {
            throw new IllegalArgumentException("Two schemas of " + packageName + " are named " + className);
        }
        if (!Files.exists(file) || !Files.readString(file).equals(text)) {
            Files.writeString(file, text);
        }
    }

    private void deleteStaleFiles() throws IOException {
        try (Stream<Path> files = Files.walk(Files.createDirectories(output))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (!generated.contains(file)) {
                    Files.delete(file);
                }
            }
        }
    }
}
