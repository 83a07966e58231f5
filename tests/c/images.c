/* Encodes a picture in four formats, and decodes each. Needs Debian's libstb-dev. */
#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_STDIO
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>
#include <stdio.h>

enum { WIDTH = 61, HEIGHT = 47 };
static unsigned char file[1 << 16], picture[HEIGHT][WIDTH][3];
static int length;

static void append(void *context, void *data, int size) {
    memcpy(file + length, data, size);
    length += size;
}

static unsigned checksum(const unsigned char *data, int size) {
    unsigned sum = 0;
    while (size--) sum = sum * 31 + *data++;
    return sum;
}

static void report(const char *format) {
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file, length, &width, &height, &channels, 4);
    if (pixels) printf("%s %d bytes %dx%d %08x\n", format, length, width, height, checksum(pixels, width * height * 4));
    else printf("%s: %s\n", format, stbi_failure_reason());
    stbi_image_free(pixels);
    length = 0;
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 3; c++) picture[y][x][c] = 128 + 100 * stb_perlin_noise3(x / 8.f, y / 8.f, c, 0, 0, 0);
    stbi_write_png_to_func(append, 0, WIDTH, HEIGHT, 3, picture, 0), report("png");
    stbi_write_bmp_to_func(append, 0, WIDTH, HEIGHT, 3, picture), report("bmp");
    stbi_write_tga_to_func(append, 0, WIDTH, HEIGHT, 3, picture), report("tga");
    stbi_write_jpg_to_func(append, 0, WIDTH, HEIGHT, 3, picture, 80), report("jpg");
    append(0, "not a picture", 13), report("text");
    return 0;
}
