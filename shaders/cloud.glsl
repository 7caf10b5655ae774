// A scan's points and splats. Each comes already projected, as square sprites that tile its ellipse.

#ifdef VERTEX
layout(location = 0) in vec4 sprite; // its middle in clip space, and its side in pixels
layout(location = 1) in vec2 ellipse_centre; // in pixels
layout(location = 2) in vec3 ellipse_conic; // from an offset in pixels to half its square in deviations
layout(location = 3) in vec4 ellipse_colour;
layout(location = 4) in vec3 ellipse_slope; // how its depth grows with the offset, and with that half square
flat out vec2 centre;
flat out vec3 conic;
flat out vec4 colour;
flat out vec3 slope;

void main() {
    gl_Position = vec4(sprite.xyz, 1.0);
    gl_PointSize = sprite.w;
    centre = ellipse_centre;
    conic = ellipse_conic;
    colour = ellipse_colour;
    slope = ellipse_slope;
}
#endif

#ifdef FRAGMENT
flat in vec2 centre;
flat in vec3 conic;
flat in vec4 colour;
flat in vec3 slope;
out vec4 result;

void main() {
    vec2 offset = gl_FragCoord.xy - centre;
    float power = dot(conic, offset.xxy * offset.xyy);
#ifdef SPLATS
    // Within 2% of exp(-power), and zero from three deviations on, at a third of the cost in software.
    float falloff = max(1.0 - power * 0.113, 0.0);
    falloff *= falloff;
    falloff *= falloff;
    result = vec4(colour.rgb, colour.a * max(falloff * falloff - 0.004, 0.0));
#else
    if (power > 0.5) discard;
    result = colour;
    gl_FragDepth = gl_FragCoord.z + dot(slope, vec3(offset, power));
#endif
}
#endif
