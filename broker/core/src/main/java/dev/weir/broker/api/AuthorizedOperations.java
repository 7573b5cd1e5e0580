package dev.weir.broker.api;

/** What a caller may do to a kind of resource, as Kafka's bit sets. Without access control that is everything. */
public final class AuthorizedOperations {
    private static final int READ = 1 << 3;
    private static final int WRITE = 1 << 4;
    private static final int CREATE = 1 << 5;
    private static final int DELETE = 1 << 6;
    private static final int ALTER = 1 << 7;
    private static final int DESCRIBE = 1 << 8;
    private static final int CLUSTER_ACTION = 1 << 9;
    private static final int DESCRIBE_AND_ALTER_CONFIGS = (1 << 10) | (1 << 11);
    private static final int IDEMPOTENT_WRITE = 1 << 12;

    public static final int ON_TOPIC = READ | WRITE | CREATE | DELETE | ALTER | DESCRIBE | DESCRIBE_AND_ALTER_CONFIGS;
    public static final int ON_GROUP = READ | DELETE | DESCRIBE | DESCRIBE_AND_ALTER_CONFIGS;
    public static final int ON_CLUSTER =
            CREATE | ALTER | DESCRIBE | CLUSTER_ACTION | DESCRIBE_AND_ALTER_CONFIGS | IDEMPOTENT_WRITE;

    private AuthorizedOperations() {}
}
