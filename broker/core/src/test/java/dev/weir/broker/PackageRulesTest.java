package dev.weir.broker;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

class PackageRulesTest {
    private static final JavaClasses BROKER = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.weir.broker");

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.weir.broker.(**)").should().beFreeOfCycles().check(BROKER);
    }

    @Test
    void nothingOfApacheKafkaOrQuarkusRunsInTheCore() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAnyPackage("org.apache.kafka..", "io.quarkus..", "io.fabric8.."))
                .check(BROKER);
    }

    @Test
    void timeThreadsAndChanceComeFromThePlatform() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..runtime..", "..disk..")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(UUID.class, "randomUUID")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Executors.class, Random.class, SecureRandom.class, ThreadLocalRandom.class)
                .check(BROKER);
    }

    @Test
    void filesAreReachedThroughTheDisk() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..disk..", "..config..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Files.class)
                .check(BROKER);
    }

    @Test
    void socketsStayInTheNetworkPackage() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..network..", "..runtime..", "dev.weir.broker")
                .should()
                .dependOnClassesThat(resideInAnyPackage("io.netty.channel..", "io.vertx.core.net.."))
                .check(BROKER);
    }
}
