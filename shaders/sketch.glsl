// Coloured triangles, counted from the eye: the figure and the overlays.
#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 vertex_colour;
uniform mat4 view_projection;
out vec4 paint;

void main() {
    gl_Position = view_projection * vec4(position, 1.0);
    paint = vertex_colour;
}
#endif

#ifdef FRAGMENT
in vec4 paint;
out vec4 colour;

void main() {
    colour = paint;
}
#endif
