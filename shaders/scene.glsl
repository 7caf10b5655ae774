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
// A pixel's centre may lie off the face when edges are smoothed, and so in another face's chart.
centroid PASSED vec2 light_uv;
#endif
#ifdef COLOURED
centroid PASSED vec4 paint;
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
layout(location = 1) in vec4 texture_and_light;
// Three bytes each: red, green and blue; then opacity, shade and creases.
layout(location = 2) in vec2 bytes;
// Positions are counted from the eye, so that 32 bits are enough anywhere.
uniform mat4 view_projection;
uniform vec4 origin;
// The cosine and the sine of a mover's turn about the vertical.
uniform vec4 turn;

ivec3 bytes_of(float number) {
    return (ivec3(number) >> ivec3(0, 8, 16)) & 255;
}

void main() {
    vec2 level = mat2(turn.x, turn.y, -turn.y, turn.x) * position.xz;
    vec3 from_eye = vec3(level.x, position.y, level.y) + origin.xyz;
    ivec3 rest = bytes_of(bytes.y);
    gl_Position = view_projection * vec4(from_eye, 1.0);
    uv = texture_and_light.xy;
    shade = float(rest.y) / 200.0;
#ifdef LIT
    light_uv = texture_and_light.zw;
#endif
#ifdef COLOURED
    paint = vec4(bytes_of(bytes.x), rest.x) / 255.0;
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
    colour *= paint;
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
    vec3 light = vec3(gl_FrontFacing ? shade : BOTH_SHADES - shade);
#ifdef LIT
    // The map holds half the light, to leave room for sunshine. Alpha says which side was baked.
    vec4 baked = textureLod(lightmap, light_uv, 0.0);
    light = light_uv.x > 0.0 && gl_FrontFacing == (baked.a > 0.5) ? baked.rgb * 2.0 : light * 0.92;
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
