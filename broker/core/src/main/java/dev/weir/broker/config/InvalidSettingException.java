package dev.weir.broker.config;

/** A key or value that cannot be accepted. Its message is one line that names the key. */
public final class InvalidSettingException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private static final int MAX_QUOTED_CHARS = 200;

    InvalidSettingException(String message) {
        super(message);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** A user's text, fit for a one-line message: bounded, and with what cannot be seen spelt out. */
    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < Math.min(text.length(), MAX_QUOTED_CHARS); i++) {
            char c = text.charAt(i);
            boolean invisible = Character.isISOControl(c)
                    || Character.getType(c) == Character.FORMAT
                    || (Character.isSpaceChar(c) && c != ' ');
            quoted.append(invisible ? "\\u%04x".formatted((int) c) : String.valueOf(c));
        }
        return quoted.append(text.length() > MAX_QUOTED_CHARS ? "...\"" : "\"").toString();
    }
}
