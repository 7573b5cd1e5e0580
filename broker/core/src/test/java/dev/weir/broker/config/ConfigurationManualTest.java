package dev.weir.broker.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual's tables to the registry. */
class ConfigurationManualTest {
    private static final Path PAGE = Path.of("../../docs/configuration.md");
    private static final String REGENERATE =
            "mvn -pl broker/core -am test -Dtest=ConfigurationManualTest -Dweir.docs.update";

    @Test
    void theTablesAreThoseOfTheRegistry() throws IOException {
        String page = Files.readString(PAGE);
        String expected = withTable(page, "broker settings", brokerTable());
        expected = withTable(expected, "topic settings", topicTable());
        expected = withTable(expected, "settings without effect", withoutEffectTable());
        if (System.getProperty("weir.docs.update") != null) {
            Files.writeString(PAGE, expected);
        }

        assertThat(Files.readAllLines(PAGE))
                .as("docs/configuration.md; regenerate it with: " + REGENERATE)
                .isEqualTo(expected.lines().toList());
    }

    private static String brokerTable() {
        return table(
                "Key | Default | Meaning",
                ownBrokerSettings()
                        .filter(Setting::takesEffect)
                        .map(setting -> List.of(
                                names(setting) + (setting.isDynamic() ? " †" : ""),
                                defaultOf(setting),
                                setting.doc())));
    }

    private static String topicTable() {
        return table(
                "Key | Broker's key | Default | Meaning",
                TopicSettings.REGISTRY.all().stream()
                        .filter(Setting::takesEffect)
                        .map(setting -> List.of(
                                names(setting), names(setting.brokerDefault()), defaultOf(setting), setting.doc())));
    }

    private static String withoutEffectTable() {
        Stream<List<String>> topics = TopicSettings.REGISTRY.all().stream()
                .filter(setting -> !setting.takesEffect())
                .map(setting -> List.of(names(setting), names(setting.brokerDefault()), setting.doc()));
        Stream<List<String>> brokers = ownBrokerSettings()
                .filter(setting -> !setting.takesEffect())
                .map(setting -> List.of("", names(setting), setting.doc()));
        return table("Topic's key | Broker's key | Why", Stream.concat(topics, brokers));
    }

    /** Those that are not defaults for topics. */
    private static Stream<Setting<?>> ownBrokerSettings() {
        return BrokerSettings.REGISTRY.all().stream()
                .filter(setting -> TopicSettings.REGISTRY.all().stream()
                        .noneMatch(topic -> Objects.equals(topic.brokerDefault(), setting)));
    }

    private static String names(Setting<?> setting) {
        return setting == null
                ? ""
                : setting.names().stream().map(name -> "`" + name.key() + "`").collect(joining(", "));
    }

    private static String defaultOf(Setting<?> setting) {
        String text = setting.defaultText();
        if (text.equals(Long.toString(Long.MAX_VALUE))) {
            return "no limit";
        }
        return text.isEmpty() || setting.isDerived() ? text : "`" + text + "`";
    }

    private static String table(String heading, Stream<List<String>> rows) {
        return "| " + heading + " |\n" + "|---".repeat(heading.split("\\|", -1).length) + "|\n"
                + rows.map(cells -> "| " + String.join(" | ", cells) + " |\n").collect(joining());
    }

    private static String withTable(String page, String name, String table) {
        String opening = "<!-- generated: " + name + " -->\n";
        assertThat(page).contains(opening);
        int start = page.indexOf(opening) + opening.length();
        return page.substring(0, start) + table + page.substring(page.indexOf("<!-- end -->", start));
    }
}
