// The level. Textures and light are both gamma-encoded: the product of two powers is the power of
// the product, so multiplying them as they are is correct, and spares a processor two conversions.
// Each feature is a switch for the same reason: a processor pays for every value on every pixel.
#ifdef VERTEX
#define PASSED out
#else
#define PASSED in
#endif

PASSED vec2 uv;
#ifdef SMOOTH
PASSED float shade;
#else
flat PASSED float shade;
#endif
#ifdef PROBED
PASSED vec4 baked;
#endif
#if defined(GLOSS) || defined(BACKS)
PASSED vec3 from_eye;
#endif
#ifdef GLOSS
PASSED vec3 normal;
#endif
#if defined(GLOW_IMAGE) || defined(GLOSS) || defined(OCCLUSION_MAP)
#define MAPS
PASSED vec2 second_uv;
#endif
uniform sampler2D lightmap;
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
#ifdef TONED
// From 1 on a floor, through 0 on a wall, to -1 on a ceiling.
PASSED float levelness;
#endif
#ifdef OCCLUSION_MAP
uniform sampler2D occlusion_map;
flat PASSED float occlusion_share;
#endif

#ifdef VERTEX
layout(location = 0) in vec3 position;
// After the texture's place, three bytes each: red, green and blue; then opacity, shade and creases.
layout(location = 1) in vec4 texture_and_bytes;
// Pairs of twelve bits: the place across the chart, its first texel, and the way to its last.
layout(location = 2) in vec3 light_pairs;
layout(location = 3) in vec3 second_uv_and_normal;
// Positions are counted from the eye, so that 32 bits are enough anywhere.
uniform mat4 view_projection;
uniform vec4 origin;
// The cosine and the sine of a mover's turn about the vertical.
uniform vec4 turn;
uniform vec4 light_texel;

// The baked light has its own shade in corners, so a file's occlusion map only adds detail. A map that
// would take more than this share of the light as a whole is weakened until it does not.
const float MOST_OCCLUSION = 0.15;

vec2 pair_of(float number) {
    return vec2((ivec2(number) >> ivec2(0, 12)) & 4095);
}

ivec3 bytes_of(float number) {
    return (ivec3(number) >> ivec3(0, 8, 16)) & 255;
}

void main() {
    vec2 level = mat2(turn.x, turn.y, -turn.y, turn.x) * position.xz;
#if !defined(GLOSS) && !defined(BACKS)
    vec3 from_eye;
#endif
    from_eye = vec3(level.x, position.y, level.y) + origin.xyz;
    ivec3 rest = bytes_of(texture_and_bytes.w);
    gl_Position = view_projection * vec4(from_eye, 1.0);
    uv = texture_and_bytes.xy;
    shade = float(rest.y) / 200.0;
#ifdef LIT
    vec2 first = pair_of(light_pairs.y) + 0.5;
    chart = vec4(first, first + pair_of(light_pairs.z)) * light_texel.xyxy;
    light_uv = mix(chart.xy, chart.zw, pair_of(light_pairs.x) / 4095.0);
#endif
#ifdef PROBED
    baked = texelFetch(lightmap, ivec2(pair_of(light_pairs.y)), 0);
#endif
#ifdef MAPS
    second_uv = second_uv_and_normal.xy;
#endif
#ifdef GLOSS
    normal = vec3(bytes_of(second_uv_and_normal.z) - 128);
#endif
#ifdef TONED
    float rise = float(bytes_of(second_uv_and_normal.z).y - 128) / 127.0;
    levelness = sign(rise) * smoothstep(0.35, 0.9, abs(rise));
#endif
#ifdef OCCLUSION_MAP
    // The smallest mipmap is the mean.
    occlusion_share = MOST_OCCLUSION / max(1.0 - textureLod(occlusion_map, vec2(0.5), 16.0).r, MOST_OCCLUSION);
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
uniform sampler2D image, glow_image, normal_map, roughness_map;
// Each map's transform, by rows. The first's w says whether it takes the second set, and the other's is its strength.
uniform vec4 glow_u, glow_v, normal_u, normal_v, roughness_u, roughness_v, occlusion_u, occlusion_v;
// Roughness and metalness.
uniform vec4 finish;
uniform vec4 towards_sun;
uniform vec4 lamps[3];
// Where the body is, and in w how far around it a face shows.
uniform vec4 pressed;
uniform vec4 tint;
// The material's own light, and in w the opacity below which a cutout has a hole.
uniform vec4 glow_and_cutoff;
out vec4 colour;

// The shades of a face's two sides add up to about this.
const float BOTH_SHADES = 1.65;
// Plain card throws light into its own shadows, by this share.
const float MODEL_BOUNCE = 0.08;
// A scene with no colours gets warm floors, white walls and cool ceilings.
const vec3 FLOOR_TONE = vec3(0.88, 0.80, 0.71);
const vec3 WALL_TONE = vec3(1.11, 1.11, 1.10);
const vec3 CEILING_TONE = vec3(0.98, 1.06, 1.13);
const vec3 HAZE = vec3(0.85, 0.90, 0.94);
// Half of a plain surface's colour is lost to the haze at this many metres.
const float HAZE_DISTANCE = 260.0;

// Lights add up in linear terms, which squares are near enough to.
vec3 sum_of(vec3 a, vec3 b) {
    return sqrt(a * a + b * b);
}

#ifdef MAPS
vec2 laid(vec4 u, vec4 v) {
    vec3 place = vec3(mix(uv, second_uv, u.w), 1.0);
    return vec2(dot(u.xyz, place), dot(v.xyz, place));
}
#endif

#ifdef GLOSS
// A file's tangents are not read: the way that the map's own coordinates run gives the same.
vec3 bent(vec3 facing) {
    vec2 place = laid(normal_u, normal_v);
    vec3 bump = (texture(normal_map, place).xyz * 2.0 - 1.0) * vec3(normal_v.ww, 1.0);
    vec3 across = cross(dFdy(from_eye), facing), up = cross(facing, dFdx(from_eye));
    vec3 along_u = across * dFdx(place.x) + up * dFdy(place.x);
    vec3 along_v = across * dFdx(place.y) + up * dFdy(place.y);
    float size = inversesqrt(max(max(dot(along_u, along_u), dot(along_v, along_v)), 1e-30));
    return normalize((along_u * bump.x - along_v * bump.y) * size + facing * max(bump.z, 0.05));
}

float highlight(vec3 mirrored, vec3 towards_light, float roughness) {
    float sharpness = 0.5 / max(roughness * roughness * roughness * roughness, 0.002);
    return exp((dot(mirrored, towards_light) - 1.0) * sharpness) * min(sharpness * 0.35, 14.0);
}

// Adds what is mirrored. The baked light says how much of the sky, the sun and the lamps gets here.
vec3 glossed(vec3 base, vec3 light, vec3 facing) {
    vec2 own = finish.xy;
#ifdef ROUGHNESS_MAP
    own *= texture(roughness_map, laid(roughness_u, roughness_v)).gb;
#endif
    vec3 sight = normalize(from_eye), mirrored = reflect(sight, facing);
    float grazing = 1.0 - abs(dot(sight, facing)), smoothness = 1.0 - own.x;
    grazing *= grazing * grazing * grazing * smoothness * smoothness;
    vec3 share = mix(mix(vec3(0.04), base * base, own.y), vec3(0.8), grazing);
    float horizon = smoothstep(-0.1 - own.x, 0.15 + own.x, mirrored.y);
    vec3 seen = mix(vec3(0.28, 0.26, 0.24), vec3(1.15, 1.22, 1.35), horizon);
    seen += smoothstep(0.95, 1.1, light.g) * highlight(mirrored, towards_sun.xyz, own.x);
    for (int lamp = 0; lamp < 3; lamp++) {
        vec3 way = lamps[lamp].xyz - from_eye;
        seen += lamps[lamp].w * highlight(mirrored, normalize(way), own.x) / (1.0 + 0.1 * dot(way, way));
    }
    return light * sqrt(base * base * (1.0 - 0.85 * own.y) + share * seen);
}
#endif

#ifdef BACKS
void main() {
    float nearness = 1.0 - distance(from_eye, pressed.xyz) / pressed.w;
    colour = vec4(0.55, 0.78, 0.95, 0.55 * smoothstep(0.0, 0.8, nearness));
}
#else
void main() {
    colour = tint;
#ifdef IMAGE
    colour *= texture(image, uv);
#endif
#ifdef COLOURED
    colour *= clamp(paint, 0.0, 1.0);
#endif
    float opacity = colour.a;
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
#ifdef PROBED
    light = mix(light, baked.rgb * 2.0, clamp(is_front ? baked.a : 1.0 - baked.a, 0.0, 1.0));
#endif
#ifdef MODEL
    light = mix(light, vec3(1.0), MODEL_BOUNCE);
#endif
#ifdef TONED
    float upwards = is_front ? levelness : -levelness;
    colour.rgb *= mix(WALL_TONE, upwards > 0.0 ? FLOOR_TONE : CEILING_TONE, abs(upwards));
#endif
#ifdef OCCLUSION_MAP
    light *= sqrt(mix(1.0, texture(occlusion_map, laid(occlusion_u, occlusion_v)).r, min(occlusion_v.w, occlusion_share)));
#endif
#ifdef GLOSS
    vec3 facing = normalize(is_front ? normal : -normal);
#ifdef NORMAL_MAP
    vec3 bumped = bent(facing);
    light *= 1.0 + 0.45 * dot(bumped - facing, towards_sun.xyz + facing);
    facing = bumped;
#endif
    colour.rgb = glossed(colour.rgb, light, facing);
#else
    colour.rgb *= light;
#endif
#endif

#ifdef MODEL
    // A line a pixel wide, which fades where the triangle is too small to hold it.
    vec3 pixel = fwidth(from_crease) + 1e-7;
    vec3 line = clamp(1.1 - from_crease / pixel, 0.0, 1.0) * clamp(1.3 - 3.0 * pixel, 0.0, 1.0);
    colour.rgb = min(colour.rgb, 1.0) * (1.0 - 0.38 * max(line.x, max(line.y, line.z)));
    colour.rgb = mix(colour.rgb, HAZE, 1.0 / (1.0 + HAZE_DISTANCE * gl_FragCoord.w));
#endif

#if defined(GLOW_IMAGE)
    colour.rgb = sum_of(colour.rgb, glow_and_cutoff.rgb * texture(glow_image, laid(glow_u, glow_v)).rgb);
#elif defined(GLOW)
    colour.rgb = sum_of(colour.rgb, glow_and_cutoff.rgb);
#endif

    // These come last: derivatives, and the texture lookups that use them, are undefined once a
    // neighbouring pixel has been discarded.
#ifdef CUTOUT
    if (opacity < glow_and_cutoff.w) discard;
#endif
#ifdef CUTAWAY
    if (height > 0.0) discard;
#endif
}
#endif
#endif
