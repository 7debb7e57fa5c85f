import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import segkit.Segkit;
import segkit.Segkit.Op;
import segkit.Segkit.Type;

/**
 * The sum of each run of equal keys. A JCuda program has its own device memory, and passes the addresses.
 *
 * <pre>java -cp segkit.jar -Djava.library.path=LIB ReduceByKey.java</pre>
 */
public class ReduceByKey {
  public static void main(String[] arguments) {
    int[] keys = {1, 1, 1, 4, 4, 2, 1};
    float[] values = {1, 2, 3, 10, 20, 5, 7};
    int items = keys.length;

    ByteBuffer buffer = ByteBuffer.allocateDirect(4 * items).order(ByteOrder.nativeOrder());
    long deviceKeys = Segkit.allocate(4L * items), deviceValues = Segkit.allocate(4L * items);
    long outKeys = Segkit.allocate(4L * items), outSums = Segkit.allocate(4L * items);
    buffer.asIntBuffer().put(keys);
    Segkit.upload(deviceKeys, buffer);
    buffer.asFloatBuffer().put(values);
    Segkit.upload(deviceValues, buffer);

    long runs = Segkit.reduceByKey(Op.SUM, items)
        .keys(deviceKeys, Type.I32)
        .values(deviceValues, Type.F32)
        .outKeys(outKeys)
        .outValues(outSums)
        .run();

    int[] runKeys = new int[(int) runs];
    float[] sums = new float[(int) runs];
    Segkit.download(buffer, outKeys);
    buffer.asIntBuffer().get(runKeys);
    Segkit.download(buffer, outSums);
    buffer.asFloatBuffer().get(sums);
    for (long pointer : new long[] {deviceKeys, deviceValues, outKeys, outSums}) Segkit.release(pointer);

    System.out.println("keys " + Arrays.toString(runKeys) + " have the sums " + Arrays.toString(sums));
  }
}
