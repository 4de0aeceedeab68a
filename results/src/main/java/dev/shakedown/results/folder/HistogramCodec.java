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

/**
 * Converts between {@link SparseHistogram} and HdrHistogram's compressed V2 encoding. The library's
 * decoder builds a full histogram for each line, which makes the report of a long hunt several
 * times slower.
 */
final class HistogramCodec {
  private static final int COMPRESSED_COOKIE = 0x1c849314;
  private static final int COOKIE = 0x1c849313;
  private static final int SIGNIFICANT_DIGITS = 3;
  private static final int HEADER_BYTES = 40;
  private static final int MAX_NUMBER_BYTES = 9;
  private static final int MAX_PAYLOAD_BYTES = 1 << 20;

  /** With three digits, the first 2,048 buckets are 1 wide; then the width doubles every 1,024. */
  private static final int BUCKETS_PER_DOUBLING = 1024;

  private static final int BUCKETS = 53 * BUCKETS_PER_DOUBLING;

  private HistogramCodec() {}

  static String encode(SparseHistogram buckets) {
    TreeMap<Integer, Long> counts = new TreeMap<>();
    buckets
        .filled()
        .forEach(bucket -> counts.merge(indexOf(bucket.nanos()), bucket.count(), Long::sum));
    long highest =
        buckets.filled().stream().mapToLong(SparseHistogram.Bucket::nanos).max().orElse(0);
    ByteBuffer plain = ByteBuffer.allocate(HEADER_BYTES + 2 * MAX_NUMBER_BYTES * counts.size());
    plain.putInt(COOKIE);
    plain.putInt(0); // the length of the payload, which is filled in below
    plain.putInt(0); // the normalizing index offset
    plain.putInt(SIGNIFICANT_DIGITS);
    plain.putLong(1); // the lowest discernible value
    plain.putLong(Math.max(2, highest));
    plain.putDouble(1); // the ratio of integers to doubles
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
              && header.getInt(12) == SIGNIFICANT_DIGITS
              && header.getLong(16) == 1);
      require(length > 0 && length <= MAX_PAYLOAD_BYTES);
      SparseHistogram buckets = buckets(inflate(inflater, length));
      // Inflating to the end verifies the checksum.
      require(inflater.inflate(new byte[1]) == 0 && inflater.finished());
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
    long index = 0;
    while (counts.hasRemaining()) {
      long count = getZigZag(counts);
      require(index >= 0 && index < BUCKETS);
      if (count > 0) {
        long shift = Math.max(0, index / BUCKETS_PER_DOUBLING - 1);
        filled.add(
            new SparseHistogram.Bucket((index - shift * BUCKETS_PER_DOUBLING) << shift, count));
      }
      index += count < 0 ? -count : 1;
    }
    require(!filled.isEmpty());
    return new SparseHistogram(filled);
  }

  /** Reads a number that has seven bits in each byte, lowest first. A ninth byte has all eight. */
  private static long getZigZag(ByteBuffer bytes) {
    long value = 0;
    for (int shift = 0; shift <= 56; shift += 7) {
      int next = bytes.get() & 0xFF;
      value |= (long) (shift == 56 ? next : next & 0x7F) << shift;
      if ((next & 0x80) == 0) {
        break;
      }
    }
    return (value >>> 1) ^ -(value & 1);
  }

  private static void putZigZag(ByteBuffer bytes, long number) {
    long value = (number << 1) ^ (number >> 63);
    for (int length = 1; length < MAX_NUMBER_BYTES && value >>> 7 != 0; length++) {
      bytes.put((byte) (value | 0x80));
      value >>>= 7;
    }
    bytes.put((byte) value);
  }

  private static int indexOf(long nanos) {
    require(nanos >= 0);
    int shift = 53 - Long.numberOfLeadingZeros(nanos | (2 * BUCKETS_PER_DOUBLING - 1));
    return shift * BUCKETS_PER_DOUBLING + (int) (nanos >> shift);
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
