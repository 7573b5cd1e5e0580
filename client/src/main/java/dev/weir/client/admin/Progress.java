package dev.weir.client.admin;

/**
 * How far a plan has come. Its moves are done, moving, or neither: not started, cancelled or overruled.
 *
 * @param bytesToCopy by the partitions' present sizes
 */
public record Progress(int moves, int done, int moving, long bytesCopied, long bytesToCopy) {
    public boolean isComplete() {
        return done == moves;
    }
}
