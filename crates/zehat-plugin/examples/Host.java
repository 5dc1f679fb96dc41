// Multiplies two matrices through a zehat plugin, checks the result, and shows a fault. It needs Java 22 or later.
//
//     java --enable-native-access=ALL-UNNAMED Host.java PATH/libzehat_plugin.so matmul.zehat
//
// The layouts are those of zehat_plugin.h, from which jextract can also generate them.

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

public class Host {
    static final short MAJOR = 1, MINOR = 0;
    static final int OK = 0, ERROR_FAULT = -7, FORMAT_MODEL_TEXT = 4;
    static final int MEMORY_DEVICE = 1, MEMORY_HOST = 2, ARGUMENT_BUFFER = 1, ARGUMENT_SCALAR = 2;

    /** What follows the size and the version in the table of version 1.0. */
    static final List<String> ENTRIES = List.of("name", "error_text", "device_count", "device_info", "open_device",
        "close_device", "allocate_memory", "free_memory", "compile", "create_queue", "destroy_queue", "launch", "copy",
        "fill", "signal_event", "queue_wait", "host_wait", "release_event");

    static final StructLayout PROGRAM = structLayout(u32("size"), u32("format"), pointer("code"), u64("code_bytes"),
        pointer("entry"), pointer("parameters"), u32("parameter_count"), u32("flags"));
    static final StructLayout KERNEL_INFO = structLayout(u32("size"), u32("max_group_size"), u64("kernel"),
        u64("simd_width"), u64("spill_bytes"), u64("local_bytes"), u64("private_bytes"));
    static final StructLayout ARGUMENT =
        structLayout(u32("kind"), u32("reserved"), u64("value"), u64("offset"), u64("bytes"));
    static final StructLayout LAUNCH = structLayout(u32("size"), u32("argument_count"), pointer("arguments"),
        u64("kernel"), u64("x"), u64("y"), u64("z"), sequenceLayout(3, JAVA_INT).withName("group_size"), u32("reserved"));
    static final StructLayout COPY = structLayout(u32("size"), u32("reserved"), u64("to"), u64("to_offset"),
        u64("from"), u64("from_offset"), u64("bytes"));

    static final int N = 50;
    static final long BYTES = N * N * Float.BYTES;

    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static MemorySegment table;

    static MemoryLayout u32(String name) { return JAVA_INT.withName(name); }
    static MemoryLayout u64(String name) { return JAVA_LONG.withName(name); }
    static MemoryLayout pointer(String name) { return ADDRESS.withName(name); }

    static class PluginError extends RuntimeException {
        final int status;

        PluginError(int status, String text) {
            super(text);
            this.status = status;
        }
    }

    /** Sets these fields of a zeroed struct. */
    static MemorySegment fill(MemorySegment struct, StructLayout layout, Map<String, Object> fields) {
        fields.forEach((name, value) -> layout.varHandle(groupElement(name)).set(struct, 0L, value));
        return struct;
    }

    /** A struct that starts with its size. */
    static MemorySegment struct(StructLayout layout, Map<String, Object> fields) {
        var struct = ARENA.allocate(layout);
        struct.set(JAVA_INT, 0, (int) layout.byteSize());
        return fill(struct, layout, fields);
    }

    static MemorySegment entry(String name) {
        return table.getAtIndex(ADDRESS, 1 + ENTRIES.indexOf(name));
    }

    static String text(MemorySegment pointer) {
        return pointer.reinterpret(Long.MAX_VALUE).getString(0);
    }

    /** Calls an entry whose parameters have the types of these arguments. A real host would keep the method handle. */
    static void call(String name, Object... arguments) throws Throwable {
        var layouts = Arrays.stream(arguments).map(argument -> switch (argument) {
            case Integer _ -> JAVA_INT;
            case Long _ -> JAVA_LONG;
            default -> ADDRESS;
        });
        var type = FunctionDescriptor.of(JAVA_INT, layouts.toArray(MemoryLayout[]::new));
        int status = (int) LINKER.downcallHandle(entry(name), type).invokeWithArguments(arguments);
        if (status != OK) {
            var errorText = LINKER.downcallHandle(entry("error_text"), FunctionDescriptor.of(ADDRESS));
            throw new PluginError(status, name + ": " + text((MemorySegment) errorText.invokeExact()));
        }
    }

    static void load(Path library) throws Throwable {
        var symbol = SymbolLookup.libraryLookup(library, ARENA).find("zehat_plugin_entry").orElseThrow();
        var entry = LINKER.downcallHandle(symbol, FunctionDescriptor.of(ADDRESS, JAVA_SHORT, JAVA_SHORT));
        table = ((MemorySegment) entry.invokeExact(MAJOR, MINOR)).reinterpret(8L * (1 + ENTRIES.size()));
        if (table.get(JAVA_SHORT, 4) != MAJOR) throw new IllegalStateException(library + " has another major version");
    }

    static void finish(long device, long queue) throws Throwable {
        var event = ARENA.allocate(JAVA_LONG);
        call("signal_event", queue, event);
        try {
            call("host_wait", device, event.get(JAVA_LONG, 0), Long.MAX_VALUE);
        } finally {
            call("release_event", device, event.get(JAVA_LONG, 0));
        }
    }

    public static void main(String[] paths) throws Throwable {
        if (paths.length != 2) throw new IllegalArgumentException("usage: Host.java LIBRARY KERNEL.zehat");
        load(Path.of(paths[0]));
        MemorySegment handle = ARENA.allocate(JAVA_LONG), address = ARENA.allocate(ADDRESS);
        call("open_device", 0, handle);
        long device = handle.get(JAVA_LONG, 0);
        call("create_queue", device, 0, handle);
        long queue = handle.get(JAVA_LONG, 0);

        var code = ARENA.allocateFrom(JAVA_BYTE, Files.readAllBytes(Path.of(paths[1])));
        var program = struct(PROGRAM, Map.of("format", FORMAT_MODEL_TEXT, "code", code, "code_bytes", code.byteSize()));
        var info = struct(KERNEL_INFO, Map.of());
        call("compile", device, program, info);
        long kernel = info.get(JAVA_LONG, KERNEL_INFO.byteOffset(groupElement("kernel")));

        long[] onHost = new long[3], onDevice = new long[3];
        var matrices = new MemorySegment[3];
        var arguments = ARENA.allocate(ARGUMENT, 4);
        var argument = arguments.elements(ARGUMENT).toList();
        for (int i = 0; i < 3; i++) {
            call("allocate_memory", device, MEMORY_HOST, BYTES, handle, address);
            onHost[i] = handle.get(JAVA_LONG, 0);
            matrices[i] = address.get(ADDRESS, 0).reinterpret(BYTES);
            call("allocate_memory", device, MEMORY_DEVICE, BYTES, handle, MemorySegment.NULL);
            onDevice[i] = handle.get(JAVA_LONG, 0);
            fill(argument.get(i), ARGUMENT, Map.of("kind", ARGUMENT_BUFFER, "value", onDevice[i], "bytes", BYTES));
        }
        fill(argument.get(3), ARGUMENT, Map.of("kind", ARGUMENT_SCALAR, "value", (long) N));

        // Small whole numbers, so that the product is exact.
        float[] a = new float[N * N], b = new float[N * N];
        for (int i = 0; i < N * N; i++) {
            a[i] = i % 17 - 8;
            b[i] = i % 13 - 5;
        }
        matrices[0].copyFrom(MemorySegment.ofArray(a));
        matrices[1].copyFrom(MemorySegment.ofArray(b));

        // The group size stays zero, for the plugin to choose.
        var launch = struct(LAUNCH, Map.of("argument_count", 4, "arguments", arguments, "kernel", kernel,
            "x", (long) N, "y", (long) N, "z", 1L));
        for (int i = 0; i < 2; i++) {
            call("copy", queue, struct(COPY, Map.of("to", onDevice[i], "from", onHost[i], "bytes", BYTES)));
        }
        call("launch", queue, launch);
        call("copy", queue, struct(COPY, Map.of("to", onHost[2], "from", onDevice[2], "bytes", BYTES)));
        finish(device, queue);

        float[] c = matrices[2].toArray(JAVA_FLOAT);
        for (int row = 0; row < N; row++) {
            for (int col = 0; col < N; col++) {
                float sum = 0;
                for (int k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + col];
                if (c[row * N + col] != sum) throw new AssertionError("the product is wrong at " + row + ", " + col);
            }
        }
        System.out.printf("%s: the %d x %d product is right%n", text(entry("name")), N, N);

        // With one element too few, the kernel reports a fault and stays within the buffer.
        fill(argument.get(2), ARGUMENT, Map.of("bytes", BYTES - Float.BYTES));
        call("launch", queue, launch);
        try {
            finish(device, queue);
            throw new AssertionError("the kernel did not fault");
        } catch (PluginError error) {
            if (error.status != ERROR_FAULT) throw error;
            System.out.println(error.getMessage());
        }
        call("close_device", device);
    }
}
