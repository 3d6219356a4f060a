// Makes a picture of noise, resizes it twice and compresses it, with Debian's libstb-dev.
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include <stdio.h>
#include <string.h>
// stb_dxt.h uses memcpy, and doesn't include its header.
#include <stb/stb_dxt.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_perlin.h>

enum { small = 400, large = 900, channels = 4, block_bytes = 4 * 4 * channels };
static unsigned char picture[small * small * channels], enlarged[large * large * channels];

int main(void) {
  for (int i = 0; i < sizeof picture; i++) {
    const int x = i / channels % small, y = i / channels / small;
    picture[i] = 128 + 100 * stb_perlin_noise3(x * 0.05F, y * 0.05F, i % channels * 0.3F, 0, 0, 0);
  }
  stbir_resize_uint8(picture, small, small, 0, enlarged, large, large, 0, channels);
  stbir_resize_uint8_srgb(enlarged, large, large, 0, picture, 300, 300, 0, channels, 3, 0);
  unsigned sum = 0;
  for (int i = 0; i < sizeof enlarged; i += block_bytes) {
    unsigned char block[16];
    stb_compress_dxt_block(block, enlarged + i, 1, STB_DXT_HIGHQUAL);
    for (int at = 0; at < sizeof block; at++) sum = sum * 31 + block[at];
  }
  for (int i = 0; i < sizeof picture; i++) sum = sum * 31 + picture[i];
  printf("%u\n", sum);
}
