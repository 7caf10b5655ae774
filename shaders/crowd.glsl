// The crowd's figures, counted from the eye. A doll stands 1 tall at the origin and faces +Z.
#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
// The height that a limb hangs from, and how far it swings, in radians.
layout(location = 2) in vec2 hinge;
// Its own colour, and in w the share of the figure's.
layout(location = 3) in vec4 vertex_colour;
// The figure's feet, and in w where its limbs are in their swing, from -1 to 1.
layout(location = 4) in vec4 feet_and_swing;
layout(location = 5) in vec2 ahead;
layout(location = 6) in vec3 clothes;
layout(location = 7) in vec3 light;
uniform mat4 view_projection;
uniform vec4 size;
out vec3 paint;

vec3 faced(vec3 v) {
    return vec3(v.x * ahead.y + v.z * ahead.x, v.y, v.z * ahead.y - v.x * ahead.x);
}

void main() {
    // The swing is small enough to be a shear.
    float angle = hinge.y * feet_and_swing.w, drop = hinge.x - position.y;
    vec3 swung = position + vec3(0.0, 0.5 * angle * angle, angle) * drop;
    gl_Position = view_projection * vec4(feet_and_swing.xyz + faced(swung * size.xyz), 1.0);
    float shade = 0.82 + dot(faced(normal), vec3(0.17, 0.22, 0.1));
    paint = mix(vertex_colour.rgb, clothes, vertex_colour.w) * light * shade;
}
#endif

#ifdef FRAGMENT
in vec3 paint;
out vec4 colour;

void main() {
    colour = vec4(paint, 1.0);
}
#endif
