package dev.weir.broker.controller;

import dev.weir.broker.controller.message.DamagedReplicas;
import dev.weir.broker.controller.message.Decision;
import dev.weir.broker.controller.message.DeletedReplicas;
import dev.weir.broker.controller.message.ForwardedRequest;
import dev.weir.broker.controller.message.Inventory;
import dev.weir.broker.controller.message.IsrProposals;
import dev.weir.broker.controller.message.LogEndList;
import dev.weir.broker.controller.message.LogEndsWanted;
import dev.weir.broker.controller.message.PlainQuestion;
import dev.weir.broker.controller.message.SavedShard;
import dev.weir.broker.controller.message.ShardWanted;
import dev.weir.broker.controller.message.TopicWanted;
import dev.weir.broker.controller.message.ViewPositions;
import dev.weir.protocol.Message;
import io.netty.buffer.ByteBuf;

/**
 * One kind of question that brokers ask each other over control links.
 *
 * @param type its number on the link
 */
record Call<Q extends Message, A extends Message>(int type, Reader<Q> question, Reader<A> answer) {
    /** The type of every answer. */
    static final int ANSWER = 0;

    // For the controller.
    static final Call<Inventory, Decision> REGISTER = new Call<>(1, Inventory::read, Decision::read);
    static final Call<ForwardedRequest, Decision> ADMINISTER = new Call<>(2, ForwardedRequest::read, Decision::read);
    static final Call<TopicWanted, Decision> ENSURE_TOPIC = new Call<>(3, TopicWanted::read, Decision::read);
    static final Call<PlainQuestion, Decision> PRODUCER_IDS = new Call<>(4, PlainQuestion::read, Decision::read);
    static final Call<IsrProposals, Decision> CHANGE_ISR = new Call<>(5, IsrProposals::read, Decision::read);
    static final Call<DeletedReplicas, Decision> CONFIRM_DELETED = new Call<>(6, DeletedReplicas::read, Decision::read);
    static final Call<DamagedReplicas, Decision> REPORT_DAMAGED = new Call<>(10, DamagedReplicas::read, Decision::read);

    // For any broker.
    static final Call<PlainQuestion, ViewPositions> POSITIONS = new Call<>(7, PlainQuestion::read, ViewPositions::read);
    static final Call<ShardWanted, SavedShard> SAVED_SHARD = new Call<>(8, ShardWanted::read, SavedShard::read);
    static final Call<LogEndsWanted, LogEndList> LOG_ENDS = new Call<>(9, LogEndsWanted::read, LogEndList::read);

    interface Reader<M extends Message> {
        M read(ByteBuf in, short version);
    }
}
