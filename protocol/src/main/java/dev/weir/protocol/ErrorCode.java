package dev.weir.protocol;

/** Kafka's error codes, under Kafka's names. They are declared in the order of their codes, without gaps. */
public enum ErrorCode {
    UNKNOWN_SERVER_ERROR(-1, false, "The broker failed unexpectedly"),
    NONE(0, false, "No error"),
    OFFSET_OUT_OF_RANGE(1, false, "The partition does not hold that offset"),
    CORRUPT_MESSAGE(2, true, "The record batch is damaged"),
    UNKNOWN_TOPIC_OR_PARTITION(3, true, "No such topic or partition"),
    INVALID_FETCH_SIZE(4, false, "The fetch size is not valid"),
    LEADER_NOT_AVAILABLE(5, true, "The partition has no leader now"),
    NOT_LEADER_OR_FOLLOWER(6, true, "Another broker serves this partition"),
    REQUEST_TIMED_OUT(7, true, "The request ran out of time"),
    BROKER_NOT_AVAILABLE(8, false, "The broker is down"),
    REPLICA_NOT_AVAILABLE(9, true, "The replica is offline"),
    MESSAGE_TOO_LARGE(10, false, "The record batch is over the size limit"),
    STALE_CONTROLLER_EPOCH(11, false, "A newer controller has taken over"),
    OFFSET_METADATA_TOO_LARGE(12, false, "The offset's metadata is over the size limit"),
    NETWORK_EXCEPTION(13, true, "The connection closed before the answer came"),
    COORDINATOR_LOAD_IN_PROGRESS(14, true, "The coordinator is still loading"),
    COORDINATOR_NOT_AVAILABLE(15, true, "There is no coordinator now"),
    NOT_COORDINATOR(16, true, "Another broker is the coordinator"),
    INVALID_TOPIC_EXCEPTION(17, false, "The topic cannot be named or used that way"),
    RECORD_LIST_TOO_LARGE(18, false, "The record batch is larger than a segment"),
    NOT_ENOUGH_REPLICAS(19, true, "Too few replicas are in sync, so nothing was written"),
    NOT_ENOUGH_REPLICAS_AFTER_APPEND(20, true, "The records were written, but too few replicas are in sync"),
    INVALID_REQUIRED_ACKS(21, false, "acks must be 0, 1 or -1"),
    ILLEGAL_GENERATION(22, false, "The group is in another generation"),
    INCONSISTENT_GROUP_PROTOCOL(23, false, "The member shares no protocol with the group"),
    INVALID_GROUP_ID(24, false, "The group id is not valid"),
    UNKNOWN_MEMBER_ID(25, false, "The group has no such member"),
    INVALID_SESSION_TIMEOUT(26, false, "The session timeout is outside the broker's limits"),
    REBALANCE_IN_PROGRESS(27, false, "The group is rebalancing"),
    INVALID_COMMIT_OFFSET_SIZE(28, false, "The offset commit is too large"),
    TOPIC_AUTHORIZATION_FAILED(29, false, "Access to the topic is denied"),
    GROUP_AUTHORIZATION_FAILED(30, false, "Access to the group is denied"),
    CLUSTER_AUTHORIZATION_FAILED(31, false, "Access to the cluster is denied"),
    INVALID_TIMESTAMP(32, false, "A record's timestamp is outside the topic's limits"),
    UNSUPPORTED_SASL_MECHANISM(33, false, "The SASL mechanism is not enabled"),
    ILLEGAL_SASL_STATE(34, false, "The request is out of turn in the SASL exchange"),
    UNSUPPORTED_VERSION(35, false, "That version of the API is not supported"),
    TOPIC_ALREADY_EXISTS(36, false, "The topic exists already"),
    INVALID_PARTITIONS(37, false, "The number of partitions is not valid"),
    INVALID_REPLICATION_FACTOR(38, false, "The replication factor is not valid"),
    INVALID_REPLICA_ASSIGNMENT(39, false, "The replicas cannot be placed that way"),
    INVALID_CONFIG(40, false, "A setting is not valid"),
    NOT_CONTROLLER(41, true, "Another broker is the controller"),
    INVALID_REQUEST(42, false, "The request is not valid"),
    UNSUPPORTED_FOR_MESSAGE_FORMAT(43, false, "The record format cannot do that"),
    POLICY_VIOLATION(44, false, "A policy forbids the request"),
    OUT_OF_ORDER_SEQUENCE_NUMBER(45, false, "The batch does not follow the producer's last one"),
    DUPLICATE_SEQUENCE_NUMBER(46, false, "The batch was written before"),
    INVALID_PRODUCER_EPOCH(47, false, "The producer's epoch is out of date"),
    INVALID_TXN_STATE(48, false, "The transaction's state does not allow that"),
    INVALID_PRODUCER_ID_MAPPING(49, false, "The producer id does not belong to the transactional id"),
    INVALID_TRANSACTION_TIMEOUT(50, false, "The transaction timeout is over the broker's limit"),
    CONCURRENT_TRANSACTIONS(51, true, "The transaction is still being changed"),
    TRANSACTION_COORDINATOR_FENCED(52, false, "A newer transaction coordinator has taken over"),
    TRANSACTIONAL_ID_AUTHORIZATION_FAILED(53, false, "Access to the transactional id is denied"),
    SECURITY_DISABLED(54, false, "Access control is turned off"),
    OPERATION_NOT_ATTEMPTED(55, false, "Skipped, because another part of the request failed"),
    KAFKA_STORAGE_ERROR(56, true, "The broker cannot use its disk"),
    LOG_DIR_NOT_FOUND(57, false, "The broker has no such data folder"),
    SASL_AUTHENTICATION_FAILED(58, false, "The credentials were not accepted"),
    UNKNOWN_PRODUCER_ID(59, false, "The partition knows nothing of this producer"),
    REASSIGNMENT_IN_PROGRESS(60, false, "The partition is being moved"),
    DELEGATION_TOKEN_AUTH_DISABLED(61, false, "Delegation tokens are turned off"),
    DELEGATION_TOKEN_NOT_FOUND(62, false, "No such delegation token"),
    DELEGATION_TOKEN_OWNER_MISMATCH(63, false, "The delegation token is someone else's"),
    DELEGATION_TOKEN_REQUEST_NOT_ALLOWED(64, false, "This connection cannot manage delegation tokens"),
    DELEGATION_TOKEN_AUTHORIZATION_FAILED(65, false, "Access to the delegation token is denied"),
    DELEGATION_TOKEN_EXPIRED(66, false, "The delegation token is too old"),
    INVALID_PRINCIPAL_TYPE(67, false, "That kind of principal is not supported"),
    NON_EMPTY_GROUP(68, false, "The group still has members"),
    GROUP_ID_NOT_FOUND(69, false, "No such group"),
    FETCH_SESSION_ID_NOT_FOUND(70, true, "No such fetch session"),
    INVALID_FETCH_SESSION_EPOCH(71, true, "The fetch session expects another epoch"),
    LISTENER_NOT_FOUND(72, true, "The leader lacks the listener that this client uses"),
    TOPIC_DELETION_DISABLED(73, false, "Deleting topics is turned off"),
    FENCED_LEADER_EPOCH(74, true, "The request's leader epoch is out of date"),
    UNKNOWN_LEADER_EPOCH(75, true, "The broker has not yet seen that leader epoch"),
    UNSUPPORTED_COMPRESSION_TYPE(76, false, "This version of the API cannot carry that codec"),
    STALE_BROKER_EPOCH(77, false, "The broker's epoch is out of date"),
    OFFSET_NOT_AVAILABLE(78, true, "The new leader's high watermark is still catching up"),
    MEMBER_ID_REQUIRED(79, false, "Join again with the member id given"),
    PREFERRED_LEADER_NOT_AVAILABLE(80, true, "The preferred replica cannot lead now"),
    GROUP_MAX_SIZE_REACHED(81, false, "The group is full"),
    FENCED_INSTANCE_ID(82, false, "Another member has taken this group instance id"),
    ELIGIBLE_LEADERS_NOT_AVAILABLE(83, true, "No replica can lead now"),
    ELECTION_NOT_NEEDED(84, true, "The partition already has the right leader"),
    NO_REASSIGNMENT_IN_PROGRESS(85, false, "The partition is not being moved"),
    GROUP_SUBSCRIBED_TO_TOPIC(86, false, "The group still reads the topic"),
    INVALID_RECORD(87, false, "A record is not valid"),
    UNSTABLE_OFFSET_COMMIT(88, true, "An open transaction holds newer offsets"),
    THROTTLING_QUOTA_EXCEEDED(89, true, "The quota is used up"),
    PRODUCER_FENCED(90, false, "A newer producer has taken this transactional id"),
    RESOURCE_NOT_FOUND(91, false, "No such resource"),
    DUPLICATE_RESOURCE(92, false, "The request names a resource twice"),
    UNACCEPTABLE_CREDENTIAL(93, false, "The new credential does not meet the rules"),
    INCONSISTENT_VOTER_SET(94, false, "The sender or the receiver is not a voter"),
    INVALID_UPDATE_VERSION(95, false, "The feature cannot go to that version"),
    FEATURE_UPDATE_FAILED(96, false, "The feature could not be updated"),
    PRINCIPAL_DESERIALIZATION_FAILURE(97, false, "The forwarded principal cannot be read"),
    SNAPSHOT_NOT_FOUND(98, false, "No such snapshot"),
    POSITION_OUT_OF_RANGE(99, false, "The snapshot does not hold that position"),
    UNKNOWN_TOPIC_ID(100, true, "No topic has that id"),
    DUPLICATE_BROKER_REGISTRATION(101, false, "Another broker has this id"),
    BROKER_ID_NOT_REGISTERED(102, false, "No broker has that id"),
    INCONSISTENT_TOPIC_ID(103, true, "The partition belongs to a topic with another id"),
    INCONSISTENT_CLUSTER_ID(104, false, "The request is meant for another cluster"),
    TRANSACTIONAL_ID_NOT_FOUND(105, false, "No such transactional id"),
    FETCH_SESSION_TOPIC_ID_ERROR(106, true, "The fetch session mixes topic names and ids"),
    INELIGIBLE_REPLICA(107, false, "A replica may not join the in-sync set"),
    NEW_LEADER_ELECTED(108, false, "The change was made, and another broker now leads"),
    OFFSET_MOVED_TO_TIERED_STORAGE(109, false, "The offset is in remote storage only"),
    FENCED_MEMBER_EPOCH(110, false, "The member must give up its partitions and join again"),
    UNRELEASED_INSTANCE_ID(111, false, "A member still holds this group instance id"),
    UNSUPPORTED_ASSIGNOR(112, false, "The assignor is not supported"),
    STALE_MEMBER_EPOCH(113, false, "The member's epoch is out of date"),
    MISMATCHED_ENDPOINT_TYPE(114, false, "The request went to the wrong kind of endpoint"),
    UNSUPPORTED_ENDPOINT_TYPE(115, false, "That kind of endpoint is not supported"),
    UNKNOWN_CONTROLLER_ID(116, false, "No such controller"),
    UNKNOWN_SUBSCRIPTION_ID(117, false, "No such telemetry subscription"),
    TELEMETRY_TOO_LARGE(118, false, "The telemetry is over the size limit"),
    INVALID_REGISTRATION(119, false, "The broker's registration is not valid"),
    TRANSACTION_ABORTABLE(120, false, "The transaction must be aborted"),
    INVALID_RECORD_STATE(121, false, "The record cannot be acknowledged in its state"),
    SHARE_SESSION_NOT_FOUND(122, true, "No such share session"),
    INVALID_SHARE_SESSION_EPOCH(123, true, "The share session expects another epoch"),
    FENCED_STATE_EPOCH(124, false, "The share state's epoch is out of date"),
    INVALID_VOTER_KEY(125, false, "The voter key is another replica's"),
    DUPLICATE_VOTER(126, false, "The voter exists already"),
    VOTER_NOT_FOUND(127, false, "No such voter"),
    INVALID_REGULAR_EXPRESSION(128, false, "The pattern cannot be compiled"),
    REBOOTSTRAP_REQUIRED(129, false, "Start again from the bootstrap addresses"),
    STREAMS_INVALID_TOPOLOGY(130, false, "The topology is not valid"),
    STREAMS_INVALID_TOPOLOGY_EPOCH(131, false, "The topology's epoch is not valid"),
    STREAMS_TOPOLOGY_FENCED(132, false, "The topology's epoch is out of date"),
    SHARE_SESSION_LIMIT_REACHED(133, true, "There is no room for another share session"),
    GROUP_DELETION_FAILED(134, false, "The group could not be deleted"),
    STREAMS_TOPOLOGY_DESCRIPTION_UPDATE_FAILED(135, false, "The topology's description could not be stored"),
    CONTROLLER_ID_NOT_REGISTERED(136, false, "No controller has registered with that id");

    private static final ErrorCode[] ALL = values();

    private final short code;
    private final boolean retriable;
    private final String message;

    ErrorCode(int code, boolean retriable, String message) {
        this.code = (short) code;
        this.retriable = retriable;
        this.message = message;
    }

    /** A code from a newer Kafka than ours becomes {@link #UNKNOWN_SERVER_ERROR}. */
    public static ErrorCode forCode(short code) {
        int index = code - UNKNOWN_SERVER_ERROR.code;
        return index >= 0 && index < ALL.length ? ALL[index] : UNKNOWN_SERVER_ERROR;
    }

    /** The code of an {@link ApiException}, and {@link #UNKNOWN_SERVER_ERROR} for any other failure. */
    public static ErrorCode of(Throwable failure) {
        return failure instanceof ApiException refusal ? refusal.errorCode() : UNKNOWN_SERVER_ERROR;
    }

    public short code() {
        return code;
    }

    /** Whether the same request may succeed later, perhaps at another broker. */
    public boolean retriable() {
        return retriable;
    }

    public String message() {
        return message;
    }
}
