package dev.weir.client.admin;

import dev.weir.client.ClientOptions;
import java.util.List;

/** The options of an {@link Admin}. */
public final class AdminOptions extends ClientOptions<AdminOptions> {
    public AdminOptions() {
        super(List.of());
    }

    public AdminOptions(AdminOptions other) {
        super(other);
    }

    @Override
    protected AdminOptions self() {
        return this;
    }
}
