package dev.weir.systemtest.vertxclient;

import static dev.weir.systemtest.vertxclient.Rig.assertRefused;
import static dev.weir.systemtest.vertxclient.Rig.await;
import static dev.weir.systemtest.vertxclient.Rig.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.ClosedException;
import dev.weir.client.OffsetQuery;
import dev.weir.client.TimedOutException;
import dev.weir.client.admin.Admin;
import dev.weir.client.admin.AdminOptions;
import dev.weir.client.admin.ConfigTarget;
import dev.weir.client.admin.ConfigValue;
import dev.weir.client.admin.GroupSummary;
import dev.weir.client.admin.Lag;
import dev.weir.client.admin.NewTopic;
import dev.weir.client.admin.TopicInfo;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Ports;
import dev.weir.systemtest.fixture.Shared;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VertxAdminTest extends OnEachBroker {
    @Test
    void managesATopic() {
        String topic = rig.topic(2, 1, Map.of("retention.ms", "7200000"));
        assertRefused(rig.admin.createTopic(new NewTopic(topic, 1)), ErrorCode.TOPIC_ALREADY_EXISTS);
        await(rig.admin.growTopic(topic, 3));
        assertThat(await(rig.admin.describeTopic(topic)).partitions())
                .hasSize(3)
                .allSatisfy(partition -> {
                    assertThat(partition.leader()).isEqualTo(broker.id());
                    assertThat(partition.inSync()).containsExactly(broker.id());
                });
        assertThat(await(rig.admin.listTopics())).extracting(TopicInfo::name).contains(topic);

        ConfigTarget settings = ConfigTarget.topic(topic);
        await(rig.admin.alterConfig(settings, Map.of("max.message.bytes", "5000"), List.of("retention.ms")));
        Await.untilAsserted(() -> {
            var values = await(rig.admin.describeConfig(settings));
            assertThat(values.get("max.message.bytes")).isEqualTo(new ConfigValue("5000", true, false, false));
            assertThat(values.get("retention.ms").own()).isFalse();
        });
        assertRefused(
                rig.admin.alterConfig(settings, Map.of("retention.ms", "soon"), List.of()), ErrorCode.INVALID_CONFIG);

        await(rig.admin.deleteTopic(topic));
        Await.untilAsserted(() -> assertRefused(rig.admin.describeTopic(topic), ErrorCode.UNKNOWN_TOPIC_OR_PARTITION));
    }

    @Test
    void reportsOffsetsSizesAndTheCluster() {
        TopicPartition partition = filledPartition(10);
        await(rig.admin.deleteRecords(partition, 4));

        assertThat(await(rig.admin.listOffsets(List.of(partition), OffsetQuery.EARLIEST)))
                .isEqualTo(Map.of(partition, 4L));
        assertThat(await(rig.admin.listOffsets(List.of(partition), OffsetQuery.LATEST)))
                .isEqualTo(Map.of(partition, 10L));
        assertThat(await(rig.admin.describeLogDirs(broker.id()))
                        .getFirst()
                        .bytesByPartition()
                        .get(partition))
                .isPositive();
        assertThat(await(rig.admin.describeCluster()).brokerIds()).containsExactly(broker.id());
        assertThat(await(rig.admin.electPreferredLeaders(List.of(partition)))).isEmpty();
        assertRefused(rig.admin.describeLogDirs(99), ErrorCode.BROKER_NOT_AVAILABLE);
    }

    @Test
    void managesAGroup() {
        TopicPartition partition = filledPartition(10);
        String group = Shared.uniqueName("group");
        await(rig.admin.setGroupOffsets(group, Map.of(partition, 3L)));
        assertThat(await(rig.admin.groupLag(group))).isEqualTo(Map.of(partition, new Lag(3, 10)));

        var consumer = rig.consumer(rig.consumerOptions().setGroupId(group).setClientId("reader"));
        await(consumer.subscribe(partition.topic()));
        assertThat(await(rig.admin.describeGroup(group)).members())
                .singleElement()
                .satisfies(member -> {
                    assertThat(member.clientId()).isEqualTo("reader");
                    assertThat(member.partitions()).containsExactly(partition);
                });
        assertThat(await(rig.admin.listGroups())).contains(new GroupSummary(group, "Stable", "consumer"));
        assertRefused(rig.admin.setGroupOffsets(group, Map.of(partition, 0L)), ErrorCode.NON_EMPTY_GROUP);
        assertRefused(rig.admin.deleteGroup(group), ErrorCode.NON_EMPTY_GROUP);

        await(consumer.close());
        await(rig.admin.deleteGroup(group));
        assertRefused(rig.admin.describeGroup(group), ErrorCode.GROUP_ID_NOT_FOUND);
    }

    @Test
    void getsPastBootstrapAddressesThatRefuseOrNeverAnswer() throws IOException {
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String addresses = "%s:%d,%s:%d,%s"
                    .formatted(Ports.HOST, Ports.free(), Ports.HOST, silent.getLocalPort(), broker.address());
            // Longer than the test's patience, so that it is not by waiting the silent one out.
            var options = rig.options(new AdminOptions())
                    .setBootstrapServers(addresses)
                    .setConnectTimeout(Await.PATIENCE.multipliedBy(2));

            assertThat(await(rig.admin(options).describeCluster()).brokerIds()).containsExactly(broker.id());
        }
    }

    @Test
    void saysWhichAddressItCannotReach() {
        String address = Ports.HOST + ":" + Ports.free();
        Admin admin = rig.admin(new AdminOptions().setBootstrapServers(address).setApiTimeout(Duration.ofMillis(300)));

        Await.untilAsserted(() -> assertThat(failureOf(admin.listTopics()))
                .isInstanceOf(TimedOutException.class)
                .hasMessageContaining("Cannot reach " + address + ": Connection refused"));
        await(admin.close());
        assertThat(failureOf(admin.listTopics())).isInstanceOf(ClosedException.class);
    }
}
