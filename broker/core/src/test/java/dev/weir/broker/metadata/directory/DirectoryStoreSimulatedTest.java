package dev.weir.broker.metadata.directory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import dev.weir.broker.metadata.RecordingWatcher;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.broker.runtime.Simulation;
import dev.weir.broker.runtime.StartupException;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The contract on a disk that tells nobody of changes, as on a Mac, and what is special to this store. */
class DirectoryStoreSimulatedTest extends DirectoryStoreContract {
    private final Simulation simulation = new Simulation(1);
    private final SimulatedDisk disk = new SimulatedDisk();

    @Override
    Platform platform() {
        return simulation.platform(1);
    }

    @Override
    Disk disk() {
        return disk;
    }

    @Override
    Path folder() {
        return Path.of("/var/weir/metadata");
    }

    @Override
    protected void waitFor(Future<?> future) {
        simulation.runUntil(future::isComplete);
    }

    @Test
    void aChangeReachesItsOwnProcessAtOnceAndOthersWithinAPoll() throws Exception {
        MetadataStore writer = open();
        RecordingWatcher own = RecordingWatcher.of(writer);
        RecordingWatcher other = RecordingWatcher.of(open());
        Shard shard = await(writer.writeShard(0, bytes("x"), null));
        for (int i = 0; i < 20; i++) {
            simulation.runFor(107L * i);
            shard = await(writer.writeShard(0, bytes("x"), shard.version()));

            assertThat(simulation.runUntil(own.sees(shard)::isComplete, 1)).isTrue();
            assertThat(simulation.runUntil(other.sees(shard)::isComplete, 21)).isTrue();
        }
    }

    @Test
    void aBrokerOnItsOwnHardlyPollsYetNoticesCompany() throws Exception {
        List<String> calls = new ArrayList<>();
        MetadataStore alone = new DirectoryStore(platform(), ObservedDisk.of(disk, calls::add), folder());
        RecordingWatcher watcher = RecordingWatcher.of(alone);
        Lease lease = await(alone.writeLease("broker-0", "0", Map.of(), null));
        for (int second = 0; second < 8; second++) {
            lease = await(alone.writeLease("broker-0", "0", Map.of(), lease.version()));
            calls.clear();
            simulation.runFor(1000);
        }
        assertThat(calls).hasSizeLessThan(20);

        MetadataStore newcomer = open();
        Lease joined = await(newcomer.writeLease("broker-1", "1", Map.of(), null));
        assertThat(simulation.runUntil(watcher.sees(joined)::isComplete, 1001)).isTrue();
        Lease renewed = await(newcomer.writeLease("broker-1", "1", Map.of(), joined.version()));
        assertThat(simulation.runUntil(watcher.sees(renewed)::isComplete, 21)).isTrue();
    }

    @Test
    void renewalsRarelySyncAndLeaveFewFiles() throws Exception {
        List<String> calls = new ArrayList<>();
        MetadataStore store = new DirectoryStore(platform(), ObservedDisk.of(disk, calls::add), folder());
        RecordingWatcher.of(store);
        Lease lease = await(store.writeLease("broker-0", "0", Map.of("rack", "a"), null));
        calls.clear();

        for (int i = 0; i < 100; i++) {
            lease = await(store.writeLease("broker-0", "0", Map.of("rack", "a"), lease.version()));
            assertThat(disk.list(folder())).hasSizeLessThanOrEqualTo(16);
        }

        assertThat(calls).filteredOn(call -> call.startsWith("sync")).hasSizeLessThanOrEqualTo(7);
    }

    @Test
    void aBurstSharesSyncsOfTheFolderAndLeavesOneFileForEachShard() throws Exception {
        List<String> calls = new ArrayList<>();
        MetadataStore store = new DirectoryStore(platform(), ObservedDisk.of(disk, calls::add), folder());
        List<Future<Shard>> burst = IntStream.range(0, 64)
                .mapToObj(index -> store.writeShard(index, bytes("x"), null))
                .toList();
        await(Future.all(burst));
        calls.clear();

        await(Future.all(burst.stream()
                .map(Future::result)
                .map(shard -> store.writeShard(shard.index(), bytes("y"), shard.version()))
                .toList()));

        assertThat(calls).filteredOn("syncDirectory"::equals).hasSizeLessThanOrEqualTo(16);
        assertThat(disk.list(folder())).hasSize(65).contains("bell", "shard-63.2");
    }

    @Test
    void theWatchAloneBringsTheSecretBack() throws Exception {
        MetadataStore running = open();
        RecordingWatcher.of(running);
        byte[] secret = await(running.peerSecret());

        wipe();
        simulation.runFor(2000);

        assertThat(await(open().peerSecret())).isEqualTo(secret);
    }

    @Test
    void aBrokerThatSleptThroughAWipeFindsWhatTookItsPlace() throws Exception {
        SimulatedPlatform sleeper = simulation.platform(1);
        MetadataStore store = new DirectoryStore(sleeper, disk, folder());
        RecordingWatcher watcher = RecordingWatcher.of(store);
        byte[] oldSecret = await(store.peerSecret());
        await(watcher.sees(await(store.writeShard(0, bytes("old"), null))));

        sleeper.freeze();
        wipe();
        byte[] newSecret = await(open().peerSecret());
        Shard sameNumber = await(open().writeShard(0, bytes("new"), null));
        sleeper.thaw();

        await(watcher.sees(sameNumber));
        assertThat(await(store.peerSecret())).isEqualTo(newSecret).isNotEqualTo(oldSecret);
    }

    @Test
    void damageAndNewerFormatsAreNamed() throws Exception {
        await(open().writeShard(3, bytes("payload"), null));
        Path file = folder().resolve("shard-3.1");

        disk.flipByte(file, 18);
        assertThat(failureOf(open().read())).hasMessage(file + " is damaged: its checksum does not match");

        try (var open = disk.open(file)) {
            open.write(ByteBuffer.allocate(4).putInt(0, 2), 4);
        }
        assertThat(failureOf(open().read())).hasMessageContaining("format 2, and this Weir reads up to 1");
    }

    @Test
    void leavesOtherFilesAlone() throws Exception {
        Shard shard = await(open().writeShard(0, bytes("x"), null));
        disk.replace(folder().resolve("shard-0.1.bak"), bytes("a copy"));
        disk.replace(folder().resolve(".DS_Store"), bytes("a Mac's"));

        await(open().writeShard(0, bytes("y"), shard.version()));

        assertThat(await(open().read()).shards()).hasSize(1);
        assertThat(disk.list(folder())).containsExactly(".DS_Store", "bell", "shard-0.1.bak", "shard-0.2");
    }

    @Test
    void aFolderThatCannotBeMadeStopsStartUp() throws Exception {
        disk.createDirectories(folder().getParent());
        disk.replace(folder(), bytes("a file"));

        assertThat(failureOf(open().read()))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith("metadata.dir /var/weir/metadata cannot be used");
    }

    @Test
    void aFullDiskRefusesShardsButNotRenewals() throws Exception {
        MetadataStore store = open();
        Lease lease = await(store.writeLease("broker-0", "0", Map.of(), null));
        disk.setCapacity(disk.usedBytes());

        assertThat(failureOf(store.writeShard(0, bytes("x"), null))).hasMessageContaining("No space");

        await(store.writeLease("broker-0", "0", Map.of(), lease.version()));
        assertThat(disk.list(folder())).noneMatch(name -> name.contains("draft"));
    }

    @Test
    void aFailedSyncStopsTheBroker() throws Exception {
        await(open().read());
        for (String failing : List.of("draft", "metadata")) {
            SimulatedPlatform platform = simulation.platform(1);
            List<String> reasons = new ArrayList<>();
            platform.onHalt((reason, cause) -> reasons.add(reason));
            disk.failSyncs(path -> path.getFileName().toString().contains(failing));

            failureOf(new DirectoryStore(platform, disk, folder()).writeShard(0, bytes("x"), null));

            assertThat(reasons).singleElement().asString().startsWith("Could not sync /var/weir/metadata");
        }
    }
}
