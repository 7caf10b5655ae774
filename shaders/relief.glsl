// Eye-dome lighting: a cloud's picture is darkened wherever its neighbouring pixels are nearer the eye.

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    gl_Position = vec4(corner, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
uniform sampler2D colours, depths;
// The last pixel, then the distance to the neighbours in pixels, then how strongly they darken.
uniform vec4 last_reach_strength;
uniform vec4 backdrop;
out vec4 result;

// A pixel that lies behind its neighbours by less than this share of its distance is on a rough surface.
const float ROUGHNESS = 0.004;
// More than this share darkens no further, so that outlines are not black.
const float DEEPEST = 0.08;

ivec2 inside(ivec2 pixel) {
    return clamp(pixel, ivec2(0), ivec2(last_reach_strength.xy));
}

// Very nearly in inverse proportion to the distance, and zero where there is no point.
float nearness(ivec2 pixel) {
    return 1.0 - texelFetch(depths, inside(pixel), 0).r;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), aside = ivec2(last_reach_strength.zz);
    float depth = texelFetch(depths, pixel, 0).r;
    // Nearness is linear across a plane, so opposite neighbours leave a slanting floor unshaded. One
    // diagonal pair finds both upright and level edges, and a processor pays dearly for each lookup.
    vec2 around = vec2(nearness(pixel + aside), nearness(pixel - aside));
    float behind = (around.x + around.y) / 2.0 / max(1.0 - depth, 1e-9) - 1.0 - ROUGHNESS;
    float shade = 1.0 + last_reach_strength.w * clamp(behind, 0.0, DEEPEST);
    // A pinhole between discs takes a neighbour's colour.
    bool is_pinhole = depth == 1.0 && min(around.x, around.y) > 0.0;
    vec3 colour = texelFetch(colours, inside(is_pinhole ? pixel + aside : pixel), 0).rgb;
    result = vec4(is_pinhole ? colour : depth < 1.0 ? colour / shade : backdrop.rgb, 1.0);
    gl_FragDepth = depth;
}
#endif
