package dev.weir.broker.config;

/** A setting's type, as DescribeConfigs reports it. */
public enum SettingType {
    BOOLEAN(1),
    STRING(2),
    INT(3),
    SHORT(4),
    LONG(5),
    DOUBLE(6),
    LIST(7);

    private final byte id;

    SettingType(int id) {
        this.id = (byte) id;
    }

    /** The number on the wire. */
    public byte id() {
        return id;
    }
}
