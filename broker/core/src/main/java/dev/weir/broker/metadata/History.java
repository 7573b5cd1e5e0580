package dev.weir.broker.metadata;

import java.util.ArrayList;
import java.util.List;

/**
 * How a shard came to be: its revision, and the controller terms that wrote it. A term writes each revision once, so a
 * revision and a term's random id name one content, whatever has happened to the store.
 *
 * @param terms the latest ones, oldest first
 */
public record History(long revision, List<Term> terms) {
    /** Of a shard that was never written. */
    public static final History NONE = new History(0, List.of());

    private static final int TERMS_KEPT = 128;

    /** One controller's run of writes. The number orders terms that saw each other; the id is random. */
    public record Term(long number, long id, long firstRevision) {}

    /** One point in a shard's history. */
    public record Position(long revision, long termId) {}

    public Position position() {
        return new Position(revision, terms.isEmpty() ? 0 : terms.getLast().id());
    }

    public long termNumber() {
        return terms.isEmpty() ? 0 : terms.getLast().number();
    }

    /** Whether this history passed through that point. One from before the terms that are kept is taken on trust. */
    public boolean includes(Position point) {
        if (point.revision() > revision) {
            return false;
        }
        for (Term term : terms.reversed()) {
            if (term.firstRevision() <= point.revision()) {
                return term.id() == point.termId();
            }
        }
        return true;
    }

    /** This history after one more write by the given term. */
    public History next(long termNumber, long termId) {
        if (!terms.isEmpty() && terms.getLast().id() == termId) {
            return new History(revision + 1, terms);
        }
        List<Term> longer = new ArrayList<>(terms.subList(Math.max(0, terms.size() + 1 - TERMS_KEPT), terms.size()));
        longer.add(new Term(termNumber, termId, revision + 1));
        return new History(revision + 1, List.copyOf(longer));
    }
}
