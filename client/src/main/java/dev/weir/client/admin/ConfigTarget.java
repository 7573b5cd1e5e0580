package dev.weir.client.admin;

/** Something that has settings. */
public record ConfigTarget(Kind kind, String name) {
    /** The defaults that are set at run time for every broker. */
    public static final ConfigTarget ALL_BROKERS = new ConfigTarget(Kind.BROKER, "");

    public enum Kind {
        TOPIC,
        BROKER
    }

    public static ConfigTarget topic(String name) {
        return new ConfigTarget(Kind.TOPIC, name);
    }

    public static ConfigTarget broker(int id) {
        return new ConfigTarget(Kind.BROKER, Integer.toString(id));
    }

    @Override
    public String toString() {
        return kind == Kind.TOPIC ? "Topic " + name : name.isEmpty() ? "All brokers" : "Broker " + name;
    }
}
