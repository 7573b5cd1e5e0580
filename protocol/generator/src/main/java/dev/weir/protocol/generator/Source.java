package dev.weir.protocol.generator;

/** The text of a Java file being written, indented by its braces. */
final class Source {
    private final StringBuilder text = new StringBuilder();
    private int depth;

    Source(String packageName) {
        line("// Generated from src/main/schemas by weir-protocol-generator. Do not edit.");
        line("package " + packageName + ";");
        line("");
    }

    /** Adds a line, or several. */
    void line(String lines) {
        for (String line : lines.stripTrailing().split("\n", -1)) {
            text.append(line.isEmpty() ? "" : "    ".repeat(depth)).append(line).append('\n');
        }
    }

    void block(String header, Runnable body) {
        line(header + " {");
        depth++;
        body.run();
        depth--;
        line("}");
    }

    /** A method or nested class, after a blank line. */
    void member(String header, Runnable body) {
        line("");
        block(header, body);
    }

    void method(String header, String statement) {
        member(header, () -> line(statement));
    }

    /** An {@code if} statement, folded when its condition is constant. */
    void when(String condition, Runnable body) {
        if (condition.equals(Versions.ALWAYS)) {
            body.run();
        } else if (!condition.equals(Versions.NEVER)) {
            block("if (" + condition + ")", body);
        }
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
