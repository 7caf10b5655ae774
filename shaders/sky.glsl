// The sky, behind everything or on a map's sky faces.
#ifdef VERTEX
layout(location = 0) in vec3 position;
uniform mat4 view_projection;
uniform vec4 origin;
out vec3 direction;

void main() {
#ifdef BACKDROP
    // One triangle over the whole screen, on the far plane. The matrix's rows are the view's axes.
    gl_Position = vec4(position.xy, 1.0, 1.0);
    mat4 rows = transpose(view_projection);
    direction = rows[3].xyz + position.x * rows[0].xyz / dot(rows[0].xyz, rows[0].xyz)
        + position.y * rows[1].xyz / dot(rows[1].xyz, rows[1].xyz);
#else
    direction = position + origin.xyz;
    gl_Position = view_projection * vec4(direction, 1.0);
#endif
}
#endif

#ifdef FRAGMENT
uniform vec4 towards_sun;
in vec3 direction;
out vec4 colour;

const vec3 HORIZON = vec3(0.85, 0.90, 0.94);
const vec3 ZENITH = vec3(0.33, 0.55, 0.86);
const vec3 GROUND = vec3(0.52, 0.58, 0.63);

void main() {
    vec3 ray = normalize(direction);
    float near_sun = max(dot(ray, towards_sun.xyz), 0.0);
    float halo = near_sun * near_sun;
    halo *= halo;
    halo *= halo;
    vec3 sky = mix(HORIZON, ray.y > 0.0 ? ZENITH : GROUND, sqrt(abs(ray.y)));
    colour = vec4(sky + vec3(0.25, 0.2, 0.1) * halo * halo + smoothstep(0.999, 0.9995, near_sun), 1.0);
}
#endif
