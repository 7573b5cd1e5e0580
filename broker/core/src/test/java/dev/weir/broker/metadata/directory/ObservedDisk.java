package dev.weir.broker.metadata.directory;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.DiskFile;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Lets a test act before each call to a disk or its files, and in the middle of each listing. */
final class ObservedDisk {
    private ObservedDisk() {}

    static Disk of(Disk disk, Consumer<String> beforeCall) {
        return observe(Disk.class, disk, beforeCall);
    }

    private static <T> T observe(Class<T> type, T target, Consumer<String> beforeCall) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            beforeCall.accept(method.getName());
            if (method.getName().equals("list")) {
                return listInTwoSteps((Disk) target, (Path) args[0], beforeCall);
            }
            try {
                Object result = method.invoke(target, args);
                return result instanceof DiskFile file ? observe(DiskFile.class, file, beforeCall) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }

    /** POSIX promises only the names that are there from start to end. */
    private static List<String> listInTwoSteps(Disk disk, Path directory, Consumer<String> between) throws IOException {
        List<String> atStart = disk.list(directory);
        between.accept("rest of list");
        return disk.list(directory).stream().filter(atStart::contains).toList();
    }
}
