// Depth only. A vertex is X and Z in cells from the tile's corner, and Y in height units from the
// slab's bottom.
#ifdef VERTEX
layout(location = 0) in vec3 position;
// Scale and offset for the floor's two axes, then for depth.
uniform vec4 projection;
// Undoes a clip control that turns Y over.
uniform vec4 mirror;

void main() {
    gl_Position = mirror * vec4(position.xz * projection.x + projection.y, position.y * projection.z + projection.w, 1.0);
}
#endif

#ifdef FRAGMENT
void main() {}
#endif
