package dev.weir.broker.config;

import java.util.List;
import java.util.Set;

/**
 * The broker keys of Apache Kafka, from its ZooKeeper years to 4.4, that are not in {@link BrokerSettings}. No prefix
 * here covers a key that is, or its misspellings would pass unnoticed.
 */
final class KafkaKeys {
    /** What each of these would protect, Weir would leave open. */
    private static final List<String> SECURITY_PREFIXES = words("""
            ssl. sasl. delegation.token. authorizer. super.users allow.everyone.if.no.acl.found
            """);

    private static final List<String> PREFIXES = words("""
            add.partitions.to.txn. alter.log.dirs. config.providers confluent. controlled.shutdown. controller.
            errors.deadletterqueue. group.consumer. group.coordinator. group.share. group.streams. internal.metadata.
            kafka.metrics. kafka.csv.metrics. listener.name. log.cleaner.io. metadata.log. metadata.max. metrics.
            password.encoder. quota. remote. replica.fetch. replica.socket. replication.quota. rlmm.config. rsm.config.
            share. socket.connection.setup. transaction. unstable. zookeeper.
            """);

    static final Set<String> NAMES = Set.copyOf(words("""
            advertised.host.name advertised.port alter.config.policy.class.name auto.include.jmx.reporter
            background.threads broker.heartbeat.interval.ms broker.id.generation.enable client.quota.callback.class
            connection.failed.authentication.delay.ms connections.max.reauth.ms control.plane.listener.name
            create.topic.policy.class.name delete.records.purgatory.purge.interval.requests
            early.start.listeners eligible.leader.replicas.enable fetch.purgatory.purge.interval.requests
            follower.fetch.last.tiered.offset.enable host.name initial.broker.registration.timeout.ms
            leader.imbalance.check.interval.seconds leader.imbalance.per.broker.percentage log.cleaner.backoff.ms
            log.cleaner.dedupe.buffer.size log.cleaner.enable log.cleaner.threads log.dir.failure.timeout.ms
            log.flush.offset.checkpoint.interval.ms log.flush.scheduler.interval.ms
            log.flush.start.offset.checkpoint.interval.ms log.initial.task.delay.ms log.message.downconversion.enable
            log.message.format.version log.message.timestamp.difference.max.ms max.connection.creation.rate
            max.connections.per.ip max.connections.per.ip.overrides max.request.partition.size.limit
            metric.reporters num.io.threads num.network.threads num.recovery.threads.per.data.dir
            num.replica.alter.log.dirs.threads num.replica.fetchers offsets.commit.required.acks
            offsets.load.buffer.size offsets.topic.compression.codec port principal.builder.class process.roles
            producer.id.expiration.check.interval.ms producer.purgatory.purge.interval.requests queued.max.requests
            replica.high.watermark.checkpoint.interval.ms replica.selector.class request.timeout.ms
            reserved.broker.max.id security.inter.broker.protocol security.providers server.max.startup.time.ms
            socket.listen.backlog.size telemetry.max.bytes transactional.id.expiration.ms
            unclean.leader.election.interval.ms zookeeper.connect
            """));

    private KafkaKeys() {}

    static boolean contains(String key) {
        return NAMES.contains(key) || startsWithAny(key, PREFIXES) || isAboutSecurity(key);
    }

    static boolean isAboutSecurity(String key) {
        boolean forListener = key.startsWith("listener.name.") && (key.contains(".ssl.") || key.contains(".sasl."));
        return forListener || startsWithAny(key, SECURITY_PREFIXES);
    }

    private static boolean startsWithAny(String key, List<String> prefixes) {
        return prefixes.stream().anyMatch(key::startsWith);
    }

    private static List<String> words(String text) {
        return List.of(text.strip().replace('\n', ' ').split(" ", -1));
    }
}
