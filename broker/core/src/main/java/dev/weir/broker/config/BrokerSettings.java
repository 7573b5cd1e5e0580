package dev.weir.broker.config;

import static dev.weir.broker.config.Format.BOOLEAN;
import static dev.weir.broker.config.Format.PATH;
import static dev.weir.broker.config.Format.TEXT;
import static dev.weir.broker.config.Format.intBetween;
import static dev.weir.broker.config.Format.intFrom;
import static dev.weir.broker.config.Format.longFrom;
import static dev.weir.broker.config.Format.oneOf;
import static dev.weir.broker.config.Format.optionalInt;
import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Every setting that a broker can have. Read their values from a {@link BrokerConfig}. The manual's tables are made
 * from these, in this order.
 */
public final class BrokerSettings {
    static final Registry REGISTRY = new Registry();

    private static final String UNLIMITED = Long.toString(Long.MAX_VALUE);
    private static final int MAX_PORT = 65_535;
    private static final int HTTP_PORT_DISTANCE = 1_000;
    private static final Format<OptionalInt> COPIES = optionalInt(intBetween(1, Short.MAX_VALUE));

    // Identity and addresses

    public static final Setting<Integer> BROKER_ID =
            REGISTRY.add(new Setting<>("broker.id", intFrom(0), "0", "This broker's number, unique in its cluster.")
                    .alias("node.id"));

    public static final Setting<Optional<String>> BROKER_RACK = add(
            "broker.rack",
            TEXT.optional(),
            "",
            "This broker's rack or zone. A partition's copies are kept in different racks.");

    public static final Setting<List<Listener>> LISTENERS = add(
            "listeners",
            Listener.LIST,
            "PLAINTEXT://127.0.0.1:9092",
            "Where the broker listens. Leave out the host to listen on every address.");

    public static final Setting<List<Listener>> ADVERTISED_LISTENERS = REGISTRY.add(new Setting<>(
                    "advertised.listeners",
                    Listener.ADVERTISED_LIST,
                    "`listeners`, with this machine's name for a wildcard",
                    "The addresses that clients are told to use.")
            .derived(config -> Listener.join(Listener.reachable(config.get(LISTENERS)))));

    public static final Setting<Map<String, String>> LISTENER_SECURITY_PROTOCOL_MAP = add(
            "listener.security.protocol.map",
            ListenerRules.PROTOCOL_MAP,
            "PLAINTEXT:PLAINTEXT",
            "The protocol of each listener that is not named after one. Those in use must be `PLAINTEXT`.");

    public static final Setting<String> INTER_BROKER_LISTENER_NAME = REGISTRY.add(new Setting<>(
                    "inter.broker.listener.name",
                    TEXT.map(name -> name.toUpperCase(Locale.ROOT)),
                    "`PLAINTEXT`, or else the first listener",
                    "The listener at which other brokers reach this one.")
            .derived(ListenerRules::defaultInterBrokerName));

    public static final Setting<Integer> HTTP_PORT = REGISTRY.add(new Setting<>(
                    "http.port",
                    intBetween(0, MAX_PORT),
                    "the first listener's port + 1000",
                    "Serves `/q/metrics` and `/q/health`, on the first listener's address.")
            .derived(BrokerSettings::defaultHttpPort));

    // Storage

    public static final Setting<Path> LOG_DIRS = REGISTRY.add(new Setting<>(
                    "log.dirs",
                    PATH.list().map(BrokerSettings::only).expecting("one folder"),
                    "`data/broker-<id>`",
                    "The broker's one data folder.")
            .alias("log.dir")
            .derived(config -> "data/broker-" + config.get(BROKER_ID)));

    public static final Setting<Durability> DURABILITY = add(
            "durability",
            oneOf(Durability.values()),
            "fsync",
            "`fsync` acknowledges a record once it is synced to disk. `replicated` does not wait for the sync, so a power loss on every copy at once can lose acknowledged records.");

    public static final Setting<Boolean> STORAGE_DIRECT_IO =
            add("storage.direct.io", BOOLEAN, "true", "Writes past the page cache where the file system allows it.");

    public static final Setting<Long> STORAGE_MEMORY_BYTES = add(
            "storage.memory.bytes",
            longFrom(1 << 20),
            "134217728",
            "Off-heap memory for records on their way to segment files.");

    public static final Setting<Long> STORAGE_JOURNAL_BYTES = add(
            "storage.journal.bytes",
            longFrom(1 << 20),
            "536870912",
            "Disk space for the journal, and so the most that a restart replays.");

    public static final Setting<Integer> STORAGE_OPEN_FILES = REGISTRY.add(new Setting<>(
                    "storage.open.files",
                    intFrom(1),
                    "a quarter of the descriptor limit, at most 4096",
                    "How many segment and index files are kept open.")
            .derived(_ -> Integer.toString(Descriptors.OF_PROCESS.openFiles())));

    public static final Setting<Long> LOG_RETENTION_CHECK_INTERVAL_MS =
            add("log.retention.check.interval.ms", longFrom(1), "300000", "How often old segments are looked for.");

    public static final Setting<Integer> PRODUCER_ID_EXPIRATION_MS = add(
            "producer.id.expiration.ms",
            intFrom(1),
            "86400000",
            "How long a partition remembers an idle producer's sequence numbers.");

    // Cluster

    public static final Setting<StoreKind> METADATA_STORE = add(
            "metadata.store",
            oneOf(StoreKind.values()),
            "directory",
            "Where the cluster keeps its state: `directory` or `kubernetes`.");

    public static final Setting<Path> METADATA_DIR = REGISTRY.add(new Setting<>(
                    "metadata.dir",
                    PATH,
                    "`metadata` inside `log.dirs`",
                    "The directory store's folder. Brokers on one machine that share it form a cluster.")
            .derived(config -> config.get(LOG_DIRS).resolve("metadata").toString()));

    public static final Setting<String> KUBERNETES_CLUSTER = add(
            "kubernetes.cluster",
            TEXT,
            "weir",
            "The cluster's name in Kubernetes. Brokers with the same name and namespace form a cluster.");

    public static final Setting<Optional<String>> KUBERNETES_NAMESPACE = add(
            "kubernetes.namespace",
            TEXT.optional(),
            "",
            "The namespace of the cluster's state. Unset, it is the Pod's or the kubeconfig's.");

    public static final Setting<Optional<Path>> KUBERNETES_KUBECONFIG =
            add("kubernetes.kubeconfig", PATH.optional(), "", "A kubeconfig file, for a broker outside a Pod.");

    public static final Setting<OptionalInt> CLUSTER_SIZE = add(
            "cluster.size",
            optionalInt(intFrom(1)),
            "",
            "How many brokers the cluster is meant to have. It decides the default number of copies.");

    public static final Setting<Integer> BROKER_SESSION_TIMEOUT_MS = add(
            "broker.session.timeout.ms",
            intFrom(100),
            "4000",
            "How long a broker's Lease lasts, and so how long a silent broker keeps its partitions.");

    public static final Setting<Boolean> AUTO_LEADER_REBALANCE_ENABLE = add(
            "auto.leader.rebalance.enable",
            BOOLEAN,
            "true",
            "Returns each partition to its preferred leader once that is in sync.");

    public static final Setting<List<String>> CORDONED_LOG_DIRS = add(
                    "cordoned.log.dirs",
                    TEXT.list(),
                    "",
                    "`*` keeps new replicas off a broker. Alter it on that broker at run time; it cannot be set at start.")
            .dynamic();

    public static final Setting<Long> REPLICA_LAG_TIME_MAX_MS = add(
            "replica.lag.time.max.ms",
            longFrom(1),
            "10000",
            "How long a follower may stay behind before it is out of sync.");

    /** Negative for no limit. */
    public static final Setting<Long> REPLICA_LAG_MAX_MESSAGES = add(
            "replica.lag.max.messages",
            longFrom(-1),
            "-1",
            "How many records a follower may be behind before it is out of sync; -1 sets no limit. Bursts can trip it.");

    public static final Setting<Long> LEADER_REPLICATION_THROTTLED_RATE = add(
                    "leader.replication.throttled.rate",
                    longFrom(0),
                    UNLIMITED,
                    "Bytes a second that this broker sends to throttled copies that are catching up.")
            .dynamic();

    public static final Setting<Long> FOLLOWER_REPLICATION_THROTTLED_RATE = add(
                    "follower.replication.throttled.rate",
                    longFrom(0),
                    UNLIMITED,
                    "Bytes a second that this broker's throttled copies fetch while catching up.")
            .dynamic();

    // Connections

    public static final Setting<Integer> EVENT_LOOPS = REGISTRY.add(new Setting<>(
                    "event.loops",
                    intBetween(1, 256),
                    "half the cores, at least 1",
                    "The threads that serve connections and partitions.")
            .derived(_ -> Integer.toString(Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, 256))));

    public static final Setting<Boolean> NETWORK_NATIVE_TRANSPORT =
            add("network.native.transport", BOOLEAN, "true", "Uses epoll where the system has it.");

    public static final Setting<Long> QUEUED_MAX_REQUEST_BYTES = add(
            "queued.max.request.bytes",
            longFrom(-1).map(bytes -> bytes > 0 ? bytes : 128L << 20),
            "134217728",
            "Off-heap memory for requests in progress. When it is spent, the broker stops reading. It is always bounded: -1 and 0 mean the default.");

    public static final Setting<Integer> SOCKET_REQUEST_MAX_BYTES = add(
            "socket.request.max.bytes",
            intFrom(1),
            "104857600",
            "The largest request. A larger one closes its connection.");

    public static final Setting<Integer> SOCKET_SEND_BUFFER_BYTES = add(
            "socket.send.buffer.bytes", intFrom(-1), "-1", "Each socket's send buffer; -1 lets the system tune it.");

    public static final Setting<Integer> SOCKET_RECEIVE_BUFFER_BYTES = add(
            "socket.receive.buffer.bytes",
            intFrom(-1),
            "-1",
            "Each socket's receive buffer; -1 lets the system tune it.");

    public static final Setting<Integer> MAX_CONNECTIONS = REGISTRY.add(new Setting<>(
                    "max.connections",
                    intFrom(1),
                    "the descriptors that files leave over",
                    "Clients beyond this many are disconnected. Other brokers still get in.")
            .derived(config -> Integer.toString(Descriptors.OF_PROCESS.connections(config.get(STORAGE_OPEN_FILES)))));

    public static final Setting<Long> CONNECTIONS_MAX_IDLE_MS = add(
            "connections.max.idle.ms",
            longFrom(-1),
            "600000",
            "A connection that is idle for this long is closed; -1 keeps it.");

    public static final Setting<Integer> FETCH_MAX_BYTES = add(
            "fetch.max.bytes",
            intFrom(1024),
            "57671680",
            "The most that one fetch returns, unless its first batch is larger.");

    public static final Setting<Integer> MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS = add(
            "max.incremental.fetch.session.cache.slots",
            intFrom(0),
            "1000",
            "How many incremental fetch sessions the broker keeps.");

    // Topics

    public static final Setting<Integer> NUM_PARTITIONS =
            add("num.partitions", intFrom(1), "1", "The partitions of a topic that is created without a number.");

    public static final Setting<OptionalInt> DEFAULT_REPLICATION_FACTOR = add(
            "default.replication.factor",
            COPIES,
            "",
            "The copies of a topic that is created without a number. Unset, it is 3, or the cluster's size if smaller.");

    public static final Setting<Boolean> AUTO_CREATE_TOPICS_ENABLE =
            add("auto.create.topics.enable", BOOLEAN, "true", "Creates a topic when a client first asks for it.");

    public static final Setting<Boolean> DELETE_TOPIC_ENABLE =
            add("delete.topic.enable", BOOLEAN, "true", "Allows topics to be deleted.");

    // Consumer groups

    public static final Setting<Integer> OFFSETS_TOPIC_NUM_PARTITIONS = add(
            "offsets.topic.num.partitions",
            intFrom(1),
            "50",
            "The partitions that `__consumer_offsets` is created with.");

    public static final Setting<Integer> OFFSETS_TOPIC_REPLICATION_FACTOR = add(
            "offsets.topic.replication.factor",
            intBetween(1, Short.MAX_VALUE),
            "3",
            "The copies of `__consumer_offsets`. In a smaller cluster it starts with fewer, and grows as brokers join.");

    public static final Setting<Integer> OFFSETS_TOPIC_SEGMENT_BYTES = add(
            "offsets.topic.segment.bytes",
            intFrom(1 << 20),
            "104857600",
            "The segment size that `__consumer_offsets` is created with.");

    public static final Setting<Integer> OFFSETS_RETENTION_MINUTES = add(
            "offsets.retention.minutes", intFrom(1), "10080", "How long a group's offsets outlive its last member.");

    public static final Setting<Long> OFFSETS_RETENTION_CHECK_INTERVAL_MS = add(
            "offsets.retention.check.interval.ms", longFrom(1), "600000", "How often expired offsets are looked for.");

    public static final Setting<Integer> OFFSETS_COMMIT_TIMEOUT_MS =
            add("offsets.commit.timeout.ms", intFrom(1), "5000", "How long an offset commit waits for its copies.");

    public static final Setting<Integer> OFFSET_METADATA_MAX_BYTES = add(
            "offset.metadata.max.bytes", intFrom(0), "4096", "The longest note that may be committed with an offset.");

    public static final Setting<Integer> GROUP_MIN_SESSION_TIMEOUT_MS = add(
            "group.min.session.timeout.ms",
            intFrom(0),
            "6000",
            "The shortest session timeout that a member may ask for.");

    public static final Setting<Integer> GROUP_MAX_SESSION_TIMEOUT_MS = add(
            "group.max.session.timeout.ms",
            intFrom(1),
            "1800000",
            "The longest session timeout that a member may ask for.");

    public static final Setting<Integer> GROUP_INITIAL_REBALANCE_DELAY_MS = add(
            "group.initial.rebalance.delay.ms",
            intFrom(0),
            "3000",
            "How long an empty group waits for more members before its first assignment.");

    public static final Setting<Integer> GROUP_MAX_SIZE =
            add("group.max.size", intFrom(1), "2147483647", "The most members that a group may have.");

    // Only for Kafka's tools

    public static final Setting<String> INTER_BROKER_PROTOCOL_VERSION = add(
                    "inter.broker.protocol.version",
                    TEXT,
                    "4.4",
                    "Reported to tools that ask. Brokers agree on their own protocol's version.")
            .withoutEffect();

    public static final Setting<Long> REPLICA_ALTER_LOG_DIRS_IO_MAX_BYTES_PER_SECOND = add(
                    "replica.alter.log.dirs.io.max.bytes.per.second",
                    longFrom(0),
                    UNLIMITED,
                    "A broker has one data folder, so nothing moves between folders.")
            .dynamic()
            .withoutEffect();

    // Defaults for topics, declared with the topics' settings

    public static final Setting<OptionalInt> MIN_INSYNC_REPLICAS =
            requireNonNull(TopicSettings.MIN_INSYNC_REPLICAS.brokerDefault());

    public static final Setting<Boolean> UNCLEAN_LEADER_ELECTION_ENABLE =
            requireNonNull(TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE.brokerDefault());

    static {
        for (Setting<?> topicSetting : TopicSettings.REGISTRY.all()) {
            Setting<?> brokerDefault = topicSetting.brokerDefault();
            if (brokerDefault != null) {
                REGISTRY.add(brokerDefault);
            }
        }
    }

    private BrokerSettings() {}

    private static <T> Setting<T> add(String key, Format<T> format, String defaultText, String doc) {
        return REGISTRY.add(new Setting<>(key, format, defaultText, doc));
    }

    private static Path only(List<Path> folders) {
        Format.require(folders.size() == 1);
        return folders.getFirst();
    }

    /** Any free port, if the listener takes any or there is no port that far above it. */
    private static String defaultHttpPort(BrokerConfig config) {
        int port = config.get(LISTENERS).getFirst().port();
        return Integer.toString(port == 0 || port > MAX_PORT - HTTP_PORT_DISTANCE ? 0 : port + HTTP_PORT_DISTANCE);
    }
}
