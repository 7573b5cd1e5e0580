package dev.weir.broker.controller.admin;

import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.ConfigEdits;
import dev.weir.broker.config.Setting;
import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Topics;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** A topic, one broker or all brokers, as the two requests that alter settings name them. */
record ConfigResource(byte type, String name) {
    private static final byte TOPIC = 2;
    private static final byte BROKER = 4;

    /** The controller applies these for the whole cluster, so one broker's value would mean nothing. */
    private static final List<Setting<?>> ONLY_FOR_ALL =
            List.of(BrokerSettings.MIN_INSYNC_REPLICAS, BrokerSettings.UNCLEAN_LEADER_ELECTION_ENABLE);

    /** @param edit makes the new settings from the rules for this resource and its settings now */
    void alter(Draft draft, BiFunction<ConfigEdits, Map<String, String>, Map<String, String>> edit) {
        switch (type) {
            case TOPIC -> alterTopic(draft, edit);
            case BROKER -> alterBroker(draft, edit);
            default -> throw invalid("Only topics and brokers have settings to alter, not resources of type " + type);
        }
    }

    private void alterTopic(Draft draft, BiFunction<ConfigEdits, Map<String, String>, Map<String, String>> edit) {
        if (name.isEmpty()) {
            throw invalid("Name a topic. Defaults for all topics are settings of the brokers");
        }
        Topics.checkName(name);
        TopicState topic = draft.topic(name);
        // As in Kafka, a bad value is reported before a missing topic.
        Map<String, String> settings = edit.apply(ConfigEdits.TOPIC, topic == null ? Map.of() : topic.config());
        Topics.configure(draft, Items.topic(draft, name), settings);
    }

    private void alterBroker(Draft draft, BiFunction<ConfigEdits, Map<String, String>, Map<String, String>> edit) {
        int brokerId = name.isEmpty() ? ClusterView.ALL_BROKERS : registeredId(draft);
        Map<String, String> settings = edit.apply(ConfigEdits.BROKER, draft.brokerSettings(brokerId));
        if (name.isEmpty() && BrokerRecord.isCordon(settings)) {
            throw invalid(BrokerSettings.CORDONED_LOG_DIRS + " is set on one broker, not on all");
        }
        for (Setting<?> setting : ONLY_FOR_ALL) {
            if (!name.isEmpty() && settings.containsKey(setting.key())) {
                throw new ApiException(
                        ErrorCode.INVALID_CONFIG, setting + " is set on a topic or on all brokers, not on one");
            }
        }
        draft.setBrokerSettings(brokerId, settings);
    }

    private int registeredId(Draft draft) {
        try {
            int brokerId = Integer.parseInt(name);
            if (!draft.isRegistered(brokerId)) {
                throw invalid("Broker " + brokerId + " is not registered");
            }
            return brokerId;
        } catch (NumberFormatException _) {
            throw invalid("A broker is named by its id, and all brokers by an empty name");
        }
    }

    private static ApiException invalid(String reason) {
        return new ApiException(ErrorCode.INVALID_REQUEST, reason);
    }
}
