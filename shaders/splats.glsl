// Splats that are kept on the GPU. An instance is only a splat's number, and is projected here.

#ifdef VERTEX
layout(location = 0) in vec2 corner; // of a square from -1 to 1
layout(location = 1) in float number;
// Three texels a splat: its place and red, green and blue; its covariance's squares and its opacity;
// its covariance's products and its area.
uniform sampler2D splats;
uniform mat4 view_projection;
// The eye's place among the splats. In w is the area that a splat a metre away is enlarged to.
uniform vec4 eye;
// Half the picture's size in pixels, the variance that is added in pixels squared, and the most deviations.
uniform vec4 picture;
// The opacity at which a splat ends, and how many metres farther off it is drawn.
uniform vec4 ending;
out vec2 deviations;
flat out vec4 colour;

void main() {
    int first = 3 * int(number), width = textureSize(splats, 0).x;
    ivec2 texel = ivec2(first % width, first / width);
    vec4 place = texelFetch(splats, texel, 0);
    vec4 squares = texelFetch(splats, texel + ivec2(1, 0), 0);
    vec4 products = texelFetch(splats, texel + ivec2(2, 0), 0);
    vec3 offset = place.xyz - eye.xyz;
    vec4 centre = view_projection * vec4(offset, 1.0);
    vec2 at = centre.xy / centre.w;

    // A splat that is drawn in place of several grows more opaque first, and then larger.
    float covering = squares.w * max(eye.w * centre.w * centre.w / products.w, 1.0);
    colour = vec4(vec3((ivec3(place.w) >> ivec3(0, 8, 16)) & 255) / 255.0, min(covering, 1.0));
    mat3 covariance = max(covering, 1.0) * mat3(
        squares.x, products.x, products.z, products.x, squares.y, products.y, products.z, products.y, squares.z);
    mat4 rows = transpose(view_projection);
    vec3 across = (rows[0].xyz - rows[3].xyz * at.x) * picture.x / centre.w;
    vec3 up = (rows[1].xyz - rows[3].xyz * at.y) * picture.y / centre.w;

    // These two axes take a circle of one deviation to the splat's ellipse.
    float width_in_pixels = sqrt(dot(across, covariance * across) + picture.z);
    vec2 first_axis = vec2(width_in_pixels, dot(across, covariance * up) / width_in_pixels);
    float height = sqrt(max(dot(up, covariance * up) + picture.z - first_axis.y * first_axis.y, 0.0));
    deviations = corner * min(sqrt(max(2.0 * log(colour.a / ending.x), 0.0)), picture.w);
    vec2 pixels = first_axis * deviations.x + vec2(0.0, height * deviations.y);
    vec4 drawn = view_projection * vec4(offset * (1.0 + ending.y / centre.w), 1.0);
    gl_Position = vec4(at + pixels / picture.xy, min(drawn.z / drawn.w, 1.0), 1.0);
}
#endif

#ifdef FRAGMENT
in vec2 deviations;
flat in vec4 colour;
out vec4 result;

void main() {
    result = vec4(colour.rgb, colour.a * max(exp(-0.5 * dot(deviations, deviations)) - 0.011, 0.0));
}
#endif
