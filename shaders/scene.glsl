// The level. Textures and light are both gamma-encoded: the product of two powers is the power of
// the product, so multiplying them as they are is correct, and spares a processor two conversions.
// Each feature is a switch for the same reason: a processor pays for every value on every pixel.
#ifdef VERTEX
#define PASSED out
#else
#define PASSED in
#endif

PASSED vec2 uv;
flat PASSED float shade;
#ifdef LIT
// When edges are smoothed, a pixel's centre may lie off the face, and so in another face's chart.
// The place is therefore held within the chart: `centroid` does not do that on software OpenGL.
PASSED vec2 light_uv;
// The centres of the chart's first and last texels, which are one if the face has no chart.
flat PASSED vec4 chart;
#endif
#ifdef COLOURED
PASSED vec4 paint;
#endif
#ifdef MODEL
// Each part runs from 0 on a crease to 1 at the corner opposite.
PASSED vec3 from_crease;
#endif
#ifdef CUTAWAY
PASSED float height;
#endif

#ifdef VERTEX
layout(location = 0) in vec3 position;
// After the texture's place, three bytes each: red, green and blue; then opacity, shade and creases.
layout(location = 1) in vec4 texture_and_bytes;
// Pairs of twelve bits: the place across the chart, its first texel, and the way to its last.
layout(location = 2) in vec3 light_pairs;
// Positions are counted from the eye, so that 32 bits are enough anywhere.
uniform mat4 view_projection;
uniform vec4 origin;
// The cosine and the sine of a mover's turn about the vertical.
uniform vec4 turn;
uniform vec4 light_texel;

vec2 pair_of(float number) {
    return vec2((ivec2(number) >> ivec2(0, 12)) & 4095);
}

ivec3 bytes_of(float number) {
    return (ivec3(number) >> ivec3(0, 8, 16)) & 255;
}

void main() {
    vec2 level = mat2(turn.x, turn.y, -turn.y, turn.x) * position.xz;
    vec3 from_eye = vec3(level.x, position.y, level.y) + origin.xyz;
    ivec3 rest = bytes_of(texture_and_bytes.w);
    gl_Position = view_projection * vec4(from_eye, 1.0);
    uv = texture_and_bytes.xy;
    shade = float(rest.y) / 200.0;
#ifdef LIT
    vec2 first = pair_of(light_pairs.y) + 0.5;
    chart = vec4(first, first + pair_of(light_pairs.z)) * light_texel.xyxy;
    light_uv = mix(chart.xy, chart.zw, pair_of(light_pairs.x) / 4095.0);
#endif
#ifdef COLOURED
    paint = vec4(bytes_of(texture_and_bytes.z), rest.x) / 255.0;
#endif
#ifdef MODEL
    from_crease = vec3((ivec3(rest.z) >> ivec3(0, 1, 2)) & 1);
#endif
#ifdef CUTAWAY
    height = from_eye.y - origin.w;
#endif
}
#endif

#ifdef FRAGMENT
uniform sampler2D image;
uniform sampler2D lightmap;
uniform sampler2D glow_image;
uniform vec4 tint;
// The material's own light, and in w the opacity below which a cutout has a hole.
uniform vec4 glow_and_cutoff;
out vec4 colour;

// The shades of a face's two sides add up to about this.
const float BOTH_SHADES = 1.65;
// Plain card throws light into its own shadows, by this share.
const float MODEL_BOUNCE = 0.3;
const vec3 HAZE = vec3(0.85, 0.90, 0.94);
// Half of a plain surface's colour is lost to the haze at this many metres.
const float HAZE_DISTANCE = 260.0;

// Lights add up in linear terms, which squares are near enough to.
vec3 sum_of(vec3 a, vec3 b) {
    return sqrt(a * a + b * b);
}

void main() {
    colour = tint;
#ifdef IMAGE
    colour *= texture(image, uv);
#endif
#ifdef COLOURED
    colour *= clamp(paint, 0.0, 1.0);
#endif
#ifdef CUTOUT
    if (colour.a < glow_and_cutoff.w) discard;
#endif
#ifdef CUTAWAY
    if (height > 0.0) discard;
#endif
#ifndef TRANSLUCENT
    colour.a = 1.0;
#endif

#ifndef PRELIT
#ifdef ONE_SIDED
    // Backs are culled, and Intel's drivers then get gl_FrontFacing wrong.
    bool is_front = true;
#else
    bool is_front = gl_FrontFacing;
#endif
    vec3 light = vec3(is_front ? shade : BOTH_SHADES - shade);
#ifdef LIT
    // The map holds half the light, to leave room for sunshine. Alpha says which side was baked.
    vec4 baked = textureLod(lightmap, clamp(light_uv, chart.xy, chart.zw), 0.0);
    light = chart.z > chart.x && is_front == (baked.a > 0.5) ? baked.rgb * 2.0 : light;
#endif
#ifdef MODEL
    light = mix(light, vec3(1.0), MODEL_BOUNCE);
#endif
    colour.rgb *= light;
#endif

#ifdef MODEL
    // A line a pixel wide, which fades where the triangle is too small to hold it.
    vec3 pixel = fwidth(from_crease) + 1e-7;
    vec3 line = clamp(1.1 - from_crease / pixel, 0.0, 1.0) * clamp(1.3 - 3.0 * pixel, 0.0, 1.0);
    colour.rgb = min(colour.rgb, 1.0) * (1.0 - 0.38 * max(line.x, max(line.y, line.z)));
    colour.rgb = mix(colour.rgb, HAZE, 1.0 / (1.0 + HAZE_DISTANCE * gl_FragCoord.w));
#endif

#if defined(GLOW_IMAGE)
    colour.rgb = sum_of(colour.rgb, glow_and_cutoff.rgb * texture(glow_image, uv).rgb);
#elif defined(GLOW)
    colour.rgb = sum_of(colour.rgb, glow_and_cutoff.rgb);
#endif
}
#endif
