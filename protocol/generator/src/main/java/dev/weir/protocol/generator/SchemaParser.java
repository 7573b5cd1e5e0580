package dev.weir.protocol.generator;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.weir.protocol.generator.Type.ListOf;
import dev.weir.protocol.generator.Type.PrimitiveArray;
import dev.weir.protocol.generator.Type.Scalar;
import dev.weir.protocol.generator.Type.Struct;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/** Reads one schema, and refuses with {@link IllegalArgumentException} what cannot be encoded. */
final class SchemaParser {
    private static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonReadFeature.ALLOW_JAVA_COMMENTS).build();

    private final Versions validVersions;
    private final Versions flexibleVersions;
    private final Map<String, JsonNode> commonStructs = new HashMap<>();
    private final Map<String, Struct> structs = new LinkedHashMap<>();

    private SchemaParser(JsonNode schema) {
        validVersions = Versions.parse(text(schema, "validVersions"));
        flexibleVersions = Versions.parse(text(schema, "flexibleVersions"));
        schema.path("commonStructs").forEach(struct -> commonStructs.put(text(struct, "name"), struct));
    }

    static Schema parse(String json) {
        JsonNode schema;
        try {
            schema = JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        SchemaParser parser = new SchemaParser(schema);
        Struct root = parser.struct(text(schema, "name"), schema);
        return new Schema(
                text(schema, "type"),
                schema.has("apiKey") ? OptionalInt.of(schema.get("apiKey").asInt()) : OptionalInt.empty(),
                parser.validVersions,
                parser.flexibleVersions,
                schema.path("latestVersionUnstable").asBoolean(),
                root,
                List.copyOf(parser.structs.values()));
    }

    private Struct struct(String name, JsonNode definition) {
        List<Field> fields = new ArrayList<>();
        Set<Integer> tags = new HashSet<>();
        for (JsonNode node : definition.path("fields")) {
            try {
                Field field = field(node);
                require(!field.isTagged() || tags.add(field.tag()), "its tag is taken");
                fields.add(field);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("field " + node.path("name").asText() + ": " + e.getMessage(), e);
            }
        }
        return new Struct(name, fields);
    }

    private Field field(JsonNode node) {
        Type type = type(text(node, "type"), node);
        Versions versions = versions(node, "versions", versions(node, "taggedVersions", Versions.NONE));
        require(node.has("versions") || node.has("taggedVersions"), "'versions' is missing");
        Versions nullable = versions(node, "nullableVersions", Versions.NONE);
        require(
                nullable.isEmpty() || !(type instanceof Scalar scalar) || scalar.hasLength(),
                "its type cannot be null");
        int tag = node.path("tag").asInt(Field.UNTAGGED);
        if (tag != Field.UNTAGGED) {
            require(versions(node, "taggedVersions", versions).equals(versions), "it must be tagged in all versions");
            require(versions.intersect(flexibleVersions).equals(versions), "only flexible versions have tags");
            require(!holdsRecords(type), "records cannot be inside a tagged field");
        }
        String defaultText = node.hasNonNull("default") ? node.get("default").asText() : "";
        require(!defaultText.equals("null") || !nullable.isEmpty(), "it defaults to null but is not nullable");
        return new Field(
                Names.uncapitalized(text(node, "name")),
                type,
                versions.intersect(validVersions),
                nullable,
                versions(node, "flexibleVersions", flexibleVersions),
                tag,
                defaultValue(type, defaultText));
    }

    private Type type(String name, JsonNode field) {
        if (name.startsWith("[]")) {
            Type element = type(name.substring(2), field);
            require(element instanceof Scalar || element instanceof Struct, "an array cannot hold arrays directly");
            return element == Scalar.INT32 || element == Scalar.INT64
                    ? new PrimitiveArray((Scalar) element)
                    : new ListOf(element);
        }
        for (Scalar scalar : Scalar.values()) {
            if (scalar.schemaName().equals(name)) {
                return scalar;
            }
        }
        JsonNode definition = field.has("fields") ? field : commonStructs.get(name);
        if (definition == null) {
            throw new IllegalArgumentException("unknown type " + name);
        }
        Struct struct = struct(name, definition);
        Struct earlier = structs.put(name, struct);
        require(earlier == null || earlier.equals(struct), "another structure is already named " + name);
        return struct;
    }

    private static boolean holdsRecords(Type type) {
        return switch (type) {
            case ListOf list -> holdsRecords(list.element());
            case Struct struct -> struct.fields().stream().anyMatch(field -> holdsRecords(field.type()));
            default -> type == Scalar.RECORDS;
        };
    }

    private static String defaultValue(Type type, String text) {
        if (text.isEmpty()) {
            return type.emptyValue();
        }
        if (text.equals("null")) {
            return text;
        }
        if (!(type instanceof Scalar scalar)) {
            throw new IllegalArgumentException("its only possible default is null");
        }
        return switch (scalar) {
            case BOOL -> String.valueOf(Boolean.parseBoolean(text));
            case INT8 -> "(byte) " + Byte.decode(text);
            case INT16 -> "(short) " + Short.decode(text);
            case UINT16, INT32 -> String.valueOf(Integer.decode(text));
            case INT64 -> Long.decode(text) + "L";
            case FLOAT64 -> String.valueOf(Double.parseDouble(text));
            case STRING -> TextNode.valueOf(text).toString();
            case UUID -> "Uuids.parse(" + TextNode.valueOf(text) + ")";
            case BYTES, RECORDS -> throw new IllegalArgumentException("its only possible default is null");
        };
    }

    private static Versions versions(JsonNode node, String key, Versions absent) {
        return node.has(key) ? Versions.parse(text(node, key)) : absent;
    }

    private static String text(JsonNode node, String key) {
        require(node.hasNonNull(key), "'" + key + "' is missing");
        return node.get(key).asText();
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException(problem);
        }
    }
}
