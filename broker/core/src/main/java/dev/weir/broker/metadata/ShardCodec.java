package dev.weir.broker.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.broker.metadata.message.ShardPayload;
import dev.weir.broker.metadata.message.ShardPayload.RetiredName;
import dev.weir.broker.metadata.message.ShardPayload.StoredBroker;
import dev.weir.broker.metadata.message.ShardPayload.StoredBrokerSettings;
import dev.weir.broker.metadata.message.ShardPayload.StoredEndpoint;
import dev.weir.broker.metadata.message.ShardPayload.StoredSetting;
import dev.weir.broker.metadata.message.ShardPayload.StoredTerm;
import dev.weir.broker.metadata.message.ShardPayload.StoredTopic;
import dev.weir.protocol.MalformedMessageException;
import dev.weir.protocol.Messages;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A shard's payload: a 16-bit format version, then a {@link ShardPayload} of that version. */
public final class ShardCodec {
    private static final short FORMAT = 0;

    private ShardCodec() {}

    public static byte[] encode(ShardState shard) {
        ShardPayload payload = new ShardPayload()
                .clusterId(shard.clusterId())
                .revision(shard.history().revision())
                .deletionOrders(PlacedReplica.pack(shard.deletionOrders()))
                .epochFloor(shard.retiredEpochs().floor())
                .nextProducerId(shard.nextProducerId());
        for (History.Term term : shard.history().terms()) {
            payload.terms.add(
                    new StoredTerm().number(term.number()).id(term.id()).firstRevision(term.firstRevision()));
        }
        shard.brokers().values().forEach(broker -> payload.brokers.add(store(broker)));
        for (TopicState topic : shard.topics().values()) {
            payload.topics.add(new StoredTopic()
                    .name(topic.name())
                    .id(topic.id())
                    .settings(store(topic.config()))
                    .partitions(PackedPartitions.pack(topic.partitions())));
        }
        for (RetiredEpochs.Name name : shard.retiredEpochs().recent()) {
            payload.retiredNames.add(new RetiredName().nameHash(name.hash()).nextEpoch(name.nextEpoch()));
        }
        shard.brokerSettings()
                .forEach((brokerId, settings) -> payload.brokerSettings.add(
                        new StoredBrokerSettings().brokerId(brokerId).settings(store(settings))));
        ByteBuf out = Unpooled.buffer().writeShort(FORMAT);
        Messages.write(payload, FORMAT, out);
        return ByteBufUtil.getBytes(out);
    }

    /**
     * Reads a payload.
     *
     * @param earlier a state whose brokers, topics and partitions are reused where they have not changed
     * @throws UnreadableException if the payload is damaged or from a newer Weir
     */
    public static ShardState decode(byte[] bytes, ShardState earlier) {
        try {
            ByteBuf in = Unpooled.wrappedBuffer(bytes);
            short format = in.readShort();
            if (format > ShardPayload.HIGHEST_VERSION) {
                throw new UnreadableException(
                        "has format " + format + ", but this Weir reads up to " + ShardPayload.HIGHEST_VERSION, true);
            }
            return load(ShardPayload.read(in, format), earlier);
        } catch (MalformedMessageException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new UnreadableException("is damaged (" + e.getMessage() + ")", false);
        }
    }

    static byte[] bytesOf(String value) {
        return value.getBytes(UTF_8);
    }

    private static ShardState load(ShardPayload payload, ShardState earlier) {
        SortedMap<Integer, BrokerRecord> brokers = new TreeMap<>();
        payload.brokers.forEach(broker -> brokers.put(broker.id, load(broker)));
        Map<String, TopicState> topics = HashMap.newHashMap(payload.topics.size());
        for (StoredTopic stored : payload.topics) {
            TopicState before = earlier.topics().get(stored.name);
            List<PartitionState> partitions = PackedPartitions.unpack(
                    stored.partitions, brokers, before == null ? List.of() : before.partitions());
            Map<String, String> config = load(stored.settings);
            TopicState topic = new TopicState(
                    stored.name, stored.id, before == null ? config : reuse(before.config(), config), partitions);
            topics.put(stored.name, before == null ? topic : reuse(before, topic));
        }
        Map<Integer, Map<String, String>> brokerSettings = new TreeMap<>();
        payload.brokerSettings.forEach(stored -> brokerSettings.put(stored.brokerId, load(stored.settings)));
        List<History.Term> terms = payload.terms.stream()
                .map(term -> new History.Term(term.number, term.id, term.firstRevision))
                .toList();
        List<RetiredEpochs.Name> retired = payload.retiredNames.stream()
                .map(name -> new RetiredEpochs.Name(name.nameHash, name.nextEpoch))
                .toList();
        return new ShardState(
                payload.clusterId,
                new History(payload.revision, terms),
                reuse(earlier.brokers(), Collections.unmodifiableSortedMap(brokers)),
                Collections.unmodifiableMap(topics),
                PlacedReplica.unpack(payload.deletionOrders),
                new RetiredEpochs(payload.epochFloor, retired),
                Collections.unmodifiableMap(brokerSettings),
                payload.nextProducerId);
    }

    private static <T> T reuse(T earlier, T now) {
        return earlier.equals(now) ? earlier : now;
    }

    private static StoredBroker store(BrokerRecord broker) {
        BrokerInfo info = broker.info();
        return new StoredBroker()
                .id(info.id())
                .incarnation(info.incarnation())
                .diskId(info.diskId())
                .rack(info.rack())
                .endpoints(info.endpoints().stream().map(ShardCodec::store).toList())
                .peerEndpoint(store(info.peerEndpoint()))
                .loops(info.loops())
                .alive(broker.alive())
                .cordoned(broker.cordoned());
    }

    private static BrokerRecord load(StoredBroker stored) {
        List<Endpoint> endpoints =
                stored.endpoints.stream().map(ShardCodec::load).toList();
        BrokerInfo info = new BrokerInfo(
                stored.id,
                stored.incarnation,
                stored.diskId,
                stored.rack,
                endpoints,
                load(stored.peerEndpoint),
                stored.loops);
        return new BrokerRecord(info, stored.alive, stored.cordoned);
    }

    private static StoredEndpoint store(Endpoint endpoint) {
        return new StoredEndpoint()
                .listener(endpoint.listener())
                .host(endpoint.host())
                .port(endpoint.port());
    }

    private static Endpoint load(StoredEndpoint stored) {
        return new Endpoint(stored.listener, stored.host, stored.port);
    }

    private static List<StoredSetting> store(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(setting -> new StoredSetting().key(setting.getKey()).value(bytesOf(setting.getValue())))
                .toList();
    }

    private static Map<String, String> load(List<StoredSetting> stored) {
        if (stored.isEmpty()) {
            return Map.of();
        }
        Map<String, String> settings = new TreeMap<>();
        stored.forEach(setting -> settings.put(setting.key, new String(setting.value, UTF_8)));
        return Collections.unmodifiableMap(settings);
    }

    /** Its message completes the sentence "The shard ...". */
    public static final class UnreadableException extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final boolean newerFormat;

        UnreadableException(String message, boolean newerFormat) {
            super(message, null, false, false);
            this.newerFormat = newerFormat;
        }

        public boolean isNewerFormat() {
            return newerFormat;
        }
    }
}
