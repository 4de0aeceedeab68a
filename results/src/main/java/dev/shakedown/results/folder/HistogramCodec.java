package dev.shakedown.results.folder;

import dev.shakedown.results.model.SparseHistogram;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** HdrHistogram's compressed V2 encoding, straight from and into {@link SparseHistogram}. */
final class HistogramCodec {
  private static final int COMPRESSED_COOKIE = 0x1c849314;
  private static final int COOKIE = 0x1c849313;
  private static final int HEADER_BYTES = 40;
  private static final int MAX_NUMBER_LENGTH = 9;
  private static final int MAX_PAYLOAD_LENGTH = 1 << 20;

  /** With three digits, the first 2,048 buckets are 1 wide; then the width doubles every 1,024. */
  private static final int HALF = 1024;

  private static final int BUCKETS = 53 * HALF;

  private HistogramCodec() {}

  static String encode(SparseHistogram buckets) {
    TreeMap<Integer, Long> counts = new TreeMap<>();
    buckets
        .filled()
        .forEach(bucket -> counts.merge(indexOf(bucket.nanos()), bucket.count(), Long::sum));
    long highest =
        buckets.filled().stream().mapToLong(SparseHistogram.Bucket::nanos).max().orElse(0);
    ByteBuffer plain = ByteBuffer.allocate(HEADER_BYTES + 2 * MAX_NUMBER_LENGTH * counts.size());
    plain.putInt(COOKIE).putInt(0).putInt(0).putInt(3);
    plain.putLong(1).putLong(Math.max(2, highest)).putDouble(1);
    int next = 0;
    for (Map.Entry<Integer, Long> count : counts.entrySet()) {
      if (count.getKey() > next) {
        putZigZag(plain, next - count.getKey());
      }
      putZigZag(plain, count.getValue());
      next = count.getKey() + 1;
    }
    plain.putInt(4, plain.position() - HEADER_BYTES).flip();

    ByteBuffer compressed =
        ByteBuffer.allocate(2 * plain.limit()).putInt(COMPRESSED_COOKIE).putInt(0);
    Deflater deflater = new Deflater();
    deflater.setInput(plain);
    deflater.finish();
    compressed.putInt(4, deflater.deflate(compressed));
    deflater.end();
    return Base64.getEncoder()
        .encodeToString(Arrays.copyOf(compressed.array(), compressed.position()));
  }

  static SparseHistogram decode(String base64) {
    Inflater inflater = new Inflater();
    try {
      ByteBuffer compressed = ByteBuffer.wrap(Base64.getDecoder().decode(base64));
      require(
          compressed.getInt() == COMPRESSED_COOKIE
              && compressed.getInt() == compressed.remaining());
      inflater.setInput(compressed);
      ByteBuffer header = inflate(inflater, HEADER_BYTES);
      int length = header.getInt(4);
      require(
          header.getInt(0) == COOKIE
              && header.getInt(8) == 0
              && header.getInt(12) == 3
              && header.getLong(16) == 1);
      require(length > 0 && length <= MAX_PAYLOAD_LENGTH);
      SparseHistogram buckets = buckets(inflate(inflater, length));
      require(inflater.inflate(new byte[1]) == 0 && inflater.finished()); // which checks the sum
      return buckets;
    } catch (DataFormatException | BufferUnderflowException | IllegalArgumentException e) {
      throw new IllegalArgumentException("its histogram does not decode", e);
    } finally {
      inflater.end();
    }
  }

  /** A negative number is a run of empty buckets. */
  private static SparseHistogram buckets(ByteBuffer counts) {
    List<SparseHistogram.Bucket> filled = new ArrayList<>();
    for (long index = 0; counts.hasRemaining(); ) {
      long count = zigZag(counts);
      require(index >= 0 && index < BUCKETS);
      if (count > 0) {
        long shift = Math.max(0, index / HALF - 1);
        filled.add(new SparseHistogram.Bucket((index - shift * HALF) << shift, count));
      }
      index += count < 0 ? -count : 1;
    }
    require(!filled.isEmpty());
    return new SparseHistogram(filled);
  }

  /** Seven bits to a byte, lowest first, except that a ninth byte has all eight. */
  private static long zigZag(ByteBuffer bytes) {
    long value = 0;
    for (int shift = 0, next = 0x80; (next & 0x80) != 0 && shift <= 56; shift += 7) {
      next = bytes.get() & 0xFF;
      value |= (long) (shift == 56 ? next : next & 0x7F) << shift;
    }
    return (value >>> 1) ^ -(value & 1);
  }

  private static void putZigZag(ByteBuffer bytes, long number) {
    long value = (number << 1) ^ (number >> 63);
    for (int length = 1; length < MAX_NUMBER_LENGTH && value >>> 7 != 0; length++, value >>>= 7) {
      bytes.put((byte) (value | 0x80));
    }
    bytes.put((byte) value);
  }

  private static int indexOf(long nanos) {
    require(nanos >= 0);
    int shift = 53 - Long.numberOfLeadingZeros(nanos | (2 * HALF - 1));
    return shift * HALF + (int) (nanos >> shift);
  }

  private static ByteBuffer inflate(Inflater inflater, int length) throws DataFormatException {
    byte[] bytes = new byte[length];
    require(inflater.inflate(bytes) == length);
    return ByteBuffer.wrap(bytes);
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException();
    }
  }
}
