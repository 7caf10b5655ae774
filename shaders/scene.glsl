// The level. Textures and light are both gamma-encoded: the product of two powers is the power of
// the product, so multiplying them as they are is correct, and spares a processor two conversions.
#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 texture_and_light;
layout(location = 2) in float plain_shade;
// Positions are counted from the eye, so that 32 bits are enough anywhere.
uniform mat4 view_projection;
uniform vec4 origin;
out vec4 uv;
flat out float shade;
#ifdef CUTAWAY
out float height;
#endif

void main() {
    vec3 from_eye = position + origin.xyz;
    gl_Position = view_projection * vec4(from_eye, 1.0);
    uv = texture_and_light;
    shade = plain_shade;
#ifdef CUTAWAY
    height = from_eye.y - origin.w;
#endif
}
#endif

#ifdef FRAGMENT
uniform sampler2D image;
uniform sampler2D lightmap;
uniform vec4 tint;
in vec4 uv;
flat in float shade;
#ifdef CUTAWAY
in float height;
#endif
out vec4 colour;

void main() {
    colour = texture(image, uv.xy) * tint;
#if defined(CUTOUT) || defined(CUTAWAY)
    if (colour.a < 0.4) discard;
#endif
#ifdef CUTAWAY
    if (height > 0.0) discard;
#endif
#ifndef TRANSLUCENT
    colour.a = 1.0;
#endif
#if defined(LIT)
    // The map holds half the light, to leave room for sunshine. Only fronts are baked.
    vec3 light = textureLod(lightmap, uv.zw, 0.0).rgb * 2.0;
    colour.rgb *= gl_FrontFacing ? light : vec3(shade * 0.85);
#elif !defined(GLOWING)
    colour.rgb *= shade;
#endif
}
#endif
