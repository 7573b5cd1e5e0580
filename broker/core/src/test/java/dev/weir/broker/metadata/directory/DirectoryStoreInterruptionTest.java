package dev.weir.broker.metadata.directory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.ConflictException;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import dev.weir.broker.runtime.SimulatedPlatform;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Freezes a process, kills it or cuts the power between every two of its calls to the disk. */
class DirectoryStoreInterruptionTest {
    private static final Path FOLDER = Path.of("/var/weir/metadata");

    private long seed;

    /** Has a simulation of its own, so it can run while another process is in the middle of a task. */
    private final class Broker {
        final SimulatedPlatform platform = new SimulatedPlatform(++seed, 1);
        final MetadataStore store;

        Broker(Disk disk) {
            platform.onHalt((reason, cause) -> {});
            store = new DirectoryStore(platform, disk, FOLDER);
        }

        <T> Future<T> attempt(Function<MetadataStore, Future<T>> call) {
            Future<T> outcome = call.apply(store);
            platform.simulation().runUntil(() -> outcome.isComplete() || platform.isDead());
            return outcome;
        }

        Contents read() {
            return platform.simulation().await(store.read());
        }

        /** Adds to shard 0's text, building on whatever is there. */
        void append(String text) {
            Shard shard = read().shards().stream().findFirst().orElse(new Shard(0, new byte[0], null));
            platform.simulation().await(store.writeShard(0, (textOf(shard) + text).getBytes(UTF_8), shard.version()));
        }

        String text() {
            return read().shards().stream()
                    .findFirst()
                    .map(shard -> textOf(shard))
                    .orElse("");
        }
    }

    /** A disk on which one process stands still before its n-th call, while something else happens. */
    private static final class Freeze {
        final Disk disk;
        private int callsLeft;

        Freeze(Disk real, int call, Runnable meanwhile) {
            callsLeft = call;
            disk = ObservedDisk.of(real, name -> {
                if (callsLeft-- == 0) {
                    meanwhile.run();
                }
            });
        }

        boolean happened() {
            return callsLeft < 0;
        }
    }

    private static String textOf(Shard shard) {
        return new String(shard.payload(), UTF_8);
    }

    @ParameterizedTest
    @CsvSource({"'',1", "'',2", "'',5", "a,1", "a,2", "a,5"})
    void aFrozenWriterBlocksNobodyAndLearnsTheTruth(String start, int rivalWrites) throws IOException {
        int wins = 0;
        int losses = 0;
        for (int call = 0; ; call++) {
            SimulatedDisk disk = new SimulatedDisk();
            Broker rival = new Broker(disk);
            if (!start.isEmpty()) {
                rival.append(start);
            }
            String version =
                    start.isEmpty() ? null : rival.read().shards().getFirst().version();
            Freeze freeze = new Freeze(disk, call, () -> {
                for (int i = 0; i < rivalWrites; i++) {
                    rival.append("r");
                }
            });

            Future<Shard> write = new Broker(freeze.disk)
                    .attempt(store -> store.writeShard(0, (start + "F").getBytes(UTF_8), version));

            if (!freeze.happened()) {
                break;
            }
            if (write.succeeded()) {
                wins++;
            } else {
                losses++;
                assertThat(write.cause()).isInstanceOf(ConflictException.class);
            }
            assertThat(rival.text())
                    .as("frozen before call %d", call)
                    .isEqualTo(start + (write.succeeded() ? "F" : "") + "r".repeat(rivalWrites));
            assertThat(disk.list(FOLDER)).hasSize(2);
        }
        assertThat(List.of(wins, losses)).doesNotContain(0);
    }

    @Test
    void aFrozenRenewalNeverOutlivesATakeover() {
        for (int call = 0; ; call++) {
            SimulatedDisk disk = new SimulatedDisk();
            Broker rival = new Broker(disk);
            Lease held = rival.attempt(store -> store.writeLease("controller", "frozen", Map.of(), null))
                    .result();
            boolean[] rivalSawRenewal = {false};
            Freeze freeze = new Freeze(disk, call, () -> {
                rivalSawRenewal[0] = !rival.read().leases().contains(held);
                for (int i = 0; i < 40; i++) {
                    String version = rival.read().leases().getFirst().version();
                    assertThat(rival.attempt(store -> store.writeLease("controller", "rival", Map.of(), version))
                                    .succeeded())
                            .isTrue();
                }
            });

            Future<Lease> renewal = new Broker(freeze.disk)
                    .attempt(store -> store.read()
                            .compose(_ -> store.writeLease("controller", "frozen", Map.of(), held.version())));

            if (!freeze.happened()) {
                break;
            }
            assertThat(renewal.succeeded()).as("frozen before call %d", call).isEqualTo(rivalSawRenewal[0]);
            assertThat(rival.read().leases().getFirst().holder()).isEqualTo("rival");
        }
    }

    @Test
    void aFrozenReaderMissesNothing() {
        for (int call = 0; ; call++) {
            SimulatedDisk disk = new SimulatedDisk();
            Broker writer = new Broker(disk);
            writer.append("a");
            Freeze freeze = new Freeze(disk, call, () -> writer.append("b"));

            assertThat(new Broker(freeze.disk).text())
                    .as("frozen before call %d", call)
                    .isIn("a", "ab");

            if (!freeze.happened()) {
                break;
            }
        }
    }

    @Test
    void whatAReaderSawSurvivesAPowerLossBeforeTheWriterSynced() {
        for (int call = 0, ended = 0; ended == 0; call++) {
            for (int powerSeed = 0; powerSeed < 10; powerSeed++) {
                SimulatedDisk disk = new SimulatedDisk();
                Broker reader = new Broker(disk.forProcess());
                reader.append("a");
                String version = reader.read().shards().getFirst().version();
                String[] seen = {null};
                long loss = powerSeed;
                Freeze freeze = new Freeze(disk.forProcess(), call, () -> {
                    seen[0] = reader.text();
                    disk.losePower(loss);
                });

                new Broker(freeze.disk).attempt(store -> store.writeShard(0, "ab".getBytes(UTF_8), version));

                if (freeze.happened()) {
                    assertThat(new Broker(disk).text())
                            .as("call %d, seed %d", call, loss)
                            .isEqualTo(seen[0]);
                } else {
                    ended++;
                }
            }
        }
    }

    @Test
    void acknowledgedWritesSurviveAPowerLossAtAnyPoint() throws IOException {
        boolean crashed = true;
        for (int operations = 0; crashed; operations++) {
            for (int powerSeed = 0; powerSeed < 6; powerSeed++) {
                SimulatedDisk disk = new SimulatedDisk();
                disk.crashAfter(operations);
                Acknowledged before = workUntilCrash(new Broker(disk.forProcess()));
                crashed = disk.hasCrashed();
                disk.losePower(powerSeed);

                Broker after = new Broker(disk);
                String at = "operation " + operations + ", seed " + powerSeed;
                assertThat(after.text()).as(at).isIn(before.text, before.text + "x");
                if (before.lease != null) {
                    assertThat(after.read().leases()).as(at).hasSize(1);
                    assertThat(after.read().leases().getFirst().holder())
                            .as(at)
                            .isGreaterThanOrEqualTo(before.lease.holder());
                }
                if (before.secret != null) {
                    assertThat(after.attempt(MetadataStore::peerSecret).result())
                            .as(at)
                            .isEqualTo(before.secret);
                }
                after.append("y");
                assertThat(disk.list(FOLDER))
                        .as(at)
                        .filteredOn(name -> name.startsWith("shard"))
                        .hasSize(1);
            }
        }
    }

    private static final class Acknowledged {
        String text = "";
        Lease lease;
        byte[] secret;
    }

    private static Acknowledged workUntilCrash(Broker broker) {
        Acknowledged done = new Acknowledged();
        broker.attempt(MetadataStore::peerSecret).onSuccess(secret -> done.secret = secret);
        String[] shardVersion = {null};
        for (int i = 0; i < 22; i++) {
            String holder = i < 2 ? "1" : "2";
            broker.attempt(store -> store.writeLease(
                            "broker-0", holder, Map.of(), done.lease == null ? null : done.lease.version()))
                    .onSuccess(lease -> done.lease = lease);
            if (i < 3) {
                broker.attempt(store -> store.writeShard(0, (done.text + "x").getBytes(UTF_8), shardVersion[0]))
                        .onSuccess(shard -> {
                            done.text = textOf(shard);
                            shardVersion[0] = shard.version();
                        });
            }
        }
        return done;
    }
}
