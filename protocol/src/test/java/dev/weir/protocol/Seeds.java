package dev.weir.protocol;

import java.util.SplittableRandom;

/** Randomness for tests. It is the same on every run, unless {@code -Dseed} asks for another. */
public final class Seeds {
    public static final long SEED = Long.getLong("seed", 1);

    static {
        System.out.println("Random tests use -Dseed=" + SEED);
    }

    private Seeds() {}

    /** Randomness for one case, which does not depend on which other cases run. */
    public static SplittableRandom random(Object testCase) {
        return new SplittableRandom(SEED * 31 + testCase.toString().hashCode());
    }

    public static byte[] bytes(SplittableRandom random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** A copy with a few bytes changed, at or after a position, often to values that are special in a length. */
    public static byte[] mutated(SplittableRandom random, byte[] original, int from) {
        byte[] special = {0, 1, 2, 0x7F, (byte) 0x80, (byte) 0xFF};
        byte[] copy = original.clone();
        for (int changes = random.nextInt(1, 4); changes > 0; changes--) {
            copy[random.nextInt(from, copy.length)] =
                    random.nextBoolean() ? special[random.nextInt(special.length)] : (byte) random.nextInt();
        }
        return copy;
    }
}
