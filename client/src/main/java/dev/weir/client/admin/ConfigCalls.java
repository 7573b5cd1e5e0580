package dev.weir.client.admin;

import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.DescribeConfigsRequest;
import dev.weir.protocol.message.DescribeConfigsResponse;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest;
import dev.weir.protocol.message.IncrementalAlterConfigsResponse;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Reads and changes settings. It belongs to the client's loop. */
final class ConfigCalls {
    private static final byte TOPIC = 2;
    private static final byte BROKER = 4;
    private static final byte SET = 0;
    private static final byte DELETE = 1;
    private static final byte FROM_TOPIC = 1;
    private static final byte FROM_BROKER = 2;
    private static final byte FROM_ALL_BROKERS = 3;

    private final Brokers brokers;
    private final Retries retries;
    private final ClusterCalls cluster;

    ConfigCalls(Brokers brokers, Retries retries, ClusterCalls cluster) {
        this.brokers = brokers;
        this.retries = retries;
        this.cluster = cluster;
    }

    Future<Map<String, ConfigValue>> describe(ConfigTarget target) {
        var request = new DescribeConfigsRequest()
                .resources(List.of(new DescribeConfigsRequest.DescribeConfigsResource()
                        .resourceType(type(target))
                        .resourceName(target.name())
                        .configurationKeys(null)));
        byte own = isOneBroker(target) ? FROM_BROKER : type(target) == TOPIC ? FROM_TOPIC : FROM_ALL_BROKERS;
        return retries.runOnKnownTopics(
                target + ": reading settings",
                () -> ask(target, request, DescribeConfigsResponse.class).map(answer -> {
                    var result = answer.results.get(0);
                    Retries.check(result.errorCode, target.toString(), result.errorMessage);
                    Map<String, ConfigValue> values = new TreeMap<>();
                    result.configs.forEach(one -> values.put(
                            one.name,
                            new ConfigValue(one.value, one.configSource == own, one.readOnly, one.isSensitive)));
                    return values;
                }));
    }

    /** The text of one setting, which is empty if it has none. */
    static String text(Map<String, ConfigValue> values, String name) {
        ConfigValue value = values.get(name);
        return value == null ? "" : Objects.requireNonNullElse(value.value(), "");
    }

    Future<Void> alter(ConfigTarget target, Map<String, String> set, Collection<String> reset) {
        var resource = new IncrementalAlterConfigsRequest.AlterConfigsResource()
                .resourceType(type(target))
                .resourceName(target.name());
        set.forEach((name, value) -> resource.configs.add(change(name, SET).value(value)));
        reset.forEach(name -> resource.configs.add(change(name, DELETE).value(null)));
        var request = new IncrementalAlterConfigsRequest().resources(List.of(resource));
        return retries.runOnKnownTopics(
                target + ": changing settings",
                () -> ask(target, request, IncrementalAlterConfigsResponse.class)
                        // Weir takes a change for a broker that is down at any other, so that a dead broker can be
                        // cordoned.
                        .recover(failure -> ClusterCalls.saysDown(failure)
                                ? brokers.askAny(request, IncrementalAlterConfigsResponse.class)
                                : Future.failedFuture(failure))
                        .compose(answer -> {
                            answer.responses.forEach(
                                    result -> Retries.check(result.errorCode, target.toString(), result.errorMessage));
                            return Future.succeededFuture();
                        }));
    }

    private <R extends Response> Future<R> ask(ConfigTarget target, Request request, Class<R> answer) {
        return isOneBroker(target)
                ? cluster.askBroker(Integer.parseInt(target.name()), request, answer)
                : cluster.askController(request, answer);
    }

    private static IncrementalAlterConfigsRequest.AlterableConfig change(String name, byte operation) {
        return new IncrementalAlterConfigsRequest.AlterableConfig().name(name).configOperation(operation);
    }

    private static boolean isOneBroker(ConfigTarget target) {
        return type(target) == BROKER && !target.name().isEmpty();
    }

    private static byte type(ConfigTarget target) {
        return target.kind() == ConfigTarget.Kind.TOPIC ? TOPIC : BROKER;
    }
}
