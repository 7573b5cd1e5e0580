package dev.weir.broker.metadata.directory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The store's files, by object. */
final class Listing {
    private final Map<String, Long> newest = new TreeMap<>();
    private final Map<String, List<FileName>> files = new HashMap<>();

    Listing(List<String> names) {
        for (String text : names) {
            FileName name = FileName.parse(text);
            if (name != null) {
                files.computeIfAbsent(name.key(), key -> new ArrayList<>()).add(name);
                if (!name.isDraft()) {
                    newest.merge(name.key(), name.number(), Math::max);
                }
            }
        }
    }

    /** The highest version number of each object. */
    Map<String, Long> newest() {
        return Collections.unmodifiableMap(newest);
    }

    /** 0 if the object does not exist. */
    long newest(String key) {
        return newest.getOrDefault(key, 0L);
    }

    /** The object's versions and drafts. */
    List<FileName> files(String key) {
        return files.getOrDefault(key, List.of());
    }
}
