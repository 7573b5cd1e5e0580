package dev.weir.broker.api.admin;

import dev.weir.broker.api.ApiRegistry;
import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.replication.Replicas;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.Request;
import dev.weir.protocol.message.AlterConfigsRequest;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest;
import dev.weir.protocol.message.CreatePartitionsRequest;
import dev.weir.protocol.message.CreateTopicsRequest;
import dev.weir.protocol.message.DeleteRecordsRequest;
import dev.weir.protocol.message.DeleteTopicsRequest;
import dev.weir.protocol.message.DescribeClusterRequest;
import dev.weir.protocol.message.DescribeConfigsRequest;
import dev.weir.protocol.message.DescribeLogDirsRequest;
import dev.weir.protocol.message.DescribeTopicPartitionsRequest;
import dev.weir.protocol.message.ElectLeadersRequest;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest;
import dev.weir.protocol.message.InitProducerIdRequest;
import dev.weir.protocol.message.ListConfigResourcesRequest;
import dev.weir.protocol.message.ListPartitionReassignmentsRequest;
import dev.weir.protocol.message.MetadataRequest;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Registers the APIs that describe and change the cluster. */
public final class AdminApis {
    private AdminApis() {}

    public static void register(
            ApiRegistry registry,
            Cluster cluster,
            ControllerClient controller,
            Replicas replicas,
            Path dataFolder,
            Supplier<LogStore.Space> space) {
        registry.register(ApiKey.METADATA, MetadataRequest.class, new MetadataHandler(cluster, controller));
        registry.register(ApiKey.DESCRIBE_CLUSTER, DescribeClusterRequest.class, new DescribeClusterHandler(cluster));
        registry.register(
                ApiKey.DESCRIBE_TOPIC_PARTITIONS,
                DescribeTopicPartitionsRequest.class,
                new DescribeTopicPartitionsHandler(cluster));
        registry.register(ApiKey.DESCRIBE_CONFIGS, DescribeConfigsRequest.class, new DescribeConfigsHandler(cluster));
        registry.register(
                ApiKey.LIST_CONFIG_RESOURCES,
                ListConfigResourcesRequest.class,
                new ListConfigResourcesHandler(cluster));
        registry.register(
                ApiKey.DESCRIBE_LOG_DIRS,
                DescribeLogDirsRequest.class,
                new DescribeLogDirsHandler(cluster, replicas, dataFolder, space));
        registry.register(
                ApiKey.DELETE_RECORDS, DeleteRecordsRequest.class, new DeleteRecordsHandler(cluster, replicas));
        registry.register(ApiKey.INIT_PRODUCER_ID, InitProducerIdRequest.class, new InitProducerIdHandler(controller));

        forward(registry, ApiKey.CREATE_TOPICS, CreateTopicsRequest.class, controller);
        forward(registry, ApiKey.DELETE_TOPICS, DeleteTopicsRequest.class, controller);
        forward(registry, ApiKey.CREATE_PARTITIONS, CreatePartitionsRequest.class, controller);
        forward(registry, ApiKey.ALTER_CONFIGS, AlterConfigsRequest.class, controller);
        forward(registry, ApiKey.INCREMENTAL_ALTER_CONFIGS, IncrementalAlterConfigsRequest.class, controller);
        forward(registry, ApiKey.ELECT_LEADERS, ElectLeadersRequest.class, controller);
        forward(registry, ApiKey.ALTER_PARTITION_REASSIGNMENTS, AlterPartitionReassignmentsRequest.class, controller);
        forward(registry, ApiKey.LIST_PARTITION_REASSIGNMENTS, ListPartitionReassignmentsRequest.class, controller);
    }

    private static <Q extends Request> void forward(
            ApiRegistry registry, ApiKey key, Class<Q> type, ControllerClient controller) {
        registry.register(key, type, (request, caller) -> controller.administer(request, caller.version()));
    }
}
