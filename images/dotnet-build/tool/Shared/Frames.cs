using System.Buffers.Binary;
using System.Runtime.InteropServices;
using System.Text.Json;
using Microsoft.Win32.SafeHandles;

namespace Gate;

/// <summary>Requests from gate-init on descriptor 3, and answers to it on 4: two lengths, a JSON header and a body.</summary>
internal static class Frames
{
    /// <summary>Answers requests until there are no more.</summary>
    public static int Serve(Func<Request, byte[], (Answer Answer, byte[] Body)> handle)
    {
        using var input = Open(3, FileAccess.Read);
        using var output = Open(4, FileAccess.Write);
        var sizes = new byte[8];
        while (input.ReadAtLeast(sizes, 8, throwOnEndOfStream: false) == 8)
        {
            var header = new byte[BinaryPrimitives.ReadInt32BigEndian(sizes)];
            var body = new byte[BinaryPrimitives.ReadInt32BigEndian(sizes.AsSpan(4))];
            input.ReadExactly(header);
            input.ReadExactly(body);

            Answer answer;
            try
            {
                var request = JsonSerializer.Deserialize(header, Json.Default.Request)!;
                (answer, body) = handle(request, body);
                if (Environment.WorkingSet >= request.MaxWorkingSet)
                {
                    // After a large project most of it is garbage, and the rest is what makes the next round quick.
                    GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
                }
            }
            catch (Exception e)
            {
                (answer, body) = (Exceptions.Explain(e), []);
            }
            answer.WorkingSet = Environment.WorkingSet;
            header = JsonSerializer.SerializeToUtf8Bytes(answer, Json.Default.Answer);
            BinaryPrimitives.WriteInt32BigEndian(sizes, header.Length);
            BinaryPrimitives.WriteInt32BigEndian(sizes.AsSpan(4), body.Length);
            Console.Out.Flush();
            output.Write([.. sizes, .. header, .. body]);
        }
        return 0;
    }

    private static FileStream Open(int descriptor, FileAccess access)
    {
        // Close on exec, so that the programs a build starts do not inherit it. FIOCLEX, since fcntl is variadic.
        _ = ioctl(descriptor, OperatingSystem.IsMacOS() ? 0x20006601u : 0x5451u);
        return new FileStream(new SafeFileHandle(descriptor, ownsHandle: true), access, bufferSize: 0);
    }

    [DllImport("libc")]
    private static extern int ioctl(int descriptor, nuint request);
}
