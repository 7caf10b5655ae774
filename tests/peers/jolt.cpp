// Walks Jolt's CharacterVirtual for the benchmark, which speaks to it in lines of numbers.
//
// In: radius, height, step, slope, gravity, tick, start, the count of triangles and their corners.
// Out: the mesh's build time in nanoseconds, and its bytes.
// Then, again and again, in: a count of wishes, and X and Z of each. Out: nanoseconds and metres.

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <iostream>
#include <vector>

using namespace JPH;
using Clock = std::chrono::steady_clock;

// A body this many metres under the level starts again, as ours does.
constexpr float FALL_LIMIT = 15.0f;

static float number() {
    float value = 0.0f;
    std::cin >> value;
    return value;
}

static Vec3 point() {
    const float x = number(), y = number(), z = number();
    return Vec3(x, y, z);
}

static long long nanoseconds_since(Clock::time_point began) {
    return std::chrono::nanoseconds(Clock::now() - began).count();
}

// Reads the triangles into a body that stands still, and gives their lowest height.
static float add_level(PhysicsSystem &system) {
    size_t count = 0;
    std::cin >> count;
    TriangleList triangles;
    while (triangles.size() < count) {
        const Vec3 a = point(), b = point(), c = point();
        triangles.emplace_back(a, b, c);
    }
    const auto began = Clock::now();
    const ShapeRefC mesh = MeshShapeSettings(triangles).Create().Get();
    const BodyCreationSettings body(mesh, RVec3::sZero(), Quat::sIdentity(), EMotionType::Static, 0);
    system.GetBodyInterface().CreateAndAddBody(body, EActivation::DontActivate);
    system.OptimizeBroadPhase();
    std::cout << nanoseconds_since(began) << ' ' << mesh->GetStats().mSizeBytes << std::endl;
    return mesh->GetLocalBounds().mMin.GetY();
}

int main() {
    std::ios::sync_with_stdio(false);
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
    BroadPhaseLayerInterfaceTable layers(1, 1);
    layers.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
    ObjectVsBroadPhaseLayerFilter any_layer;
    ObjectLayerPairFilter any_pair;
    PhysicsSystem system;
    system.Init(16, 0, 16, 16, layers, any_layer, any_pair);

    const float radius = number(), height = number(), step = number(), slope = number();
    const Vec3 gravity(0, -number(), 0);
    const float tick = number();
    const RVec3 start = point();
    const float bottom = add_level(system) - FALL_LIMIT;

    CharacterVirtualSettings settings;
    settings.mShape = new CapsuleShape(height / 2 - radius, radius);
    settings.mShapeOffset = Vec3(0, height / 2, 0);
    settings.mMaxSlopeAngle = DegreesToRadians(slope);
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), -radius);
    CharacterVirtual body(&settings, start, Quat::sIdentity(), &system);
    CharacterVirtual::ExtendedUpdateSettings stairs;
    stairs.mWalkStairsStepUp = Vec3(0, step, 0);
    stairs.mStickToFloorStepDown = Vec3(0, -step, 0);
    TempAllocatorImpl allocator(1 << 22);

    for (size_t count = 0; std::cin >> count;) {
        std::vector<Vec3> wishes;
        while (wishes.size() < count) {
            const float x = number(), z = number();
            wishes.emplace_back(x, 0.0f, z);
        }
        double metres = 0;
        const auto began = Clock::now();
        for (const Vec3 wish : wishes) {
            const bool stands = body.GetGroundState() == CharacterBase::EGroundState::OnGround;
            const Vec3 rise(0, stands ? 0 : body.GetLinearVelocity().GetY(), 0);
            const RVec3 before = body.GetPosition();
            body.SetLinearVelocity(wish + rise + gravity * tick);
            body.ExtendedUpdate(tick, gravity, stairs, {}, {}, {}, {}, allocator);
            metres += ((body.GetPosition() - before) * Vec3(1, 0, 1)).Length();
            if (body.GetPosition().GetY() < bottom) {
                body.SetPosition(start);
                body.SetLinearVelocity(Vec3::sZero());
            }
        }
        std::cout << nanoseconds_since(began) << ' ' << metres << std::endl;
    }
}
