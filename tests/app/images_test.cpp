#include "app/io/gzip.hpp"
#include "app/workflows/info.hpp"
#include "tests/app/workspace.hpp"

#include <boost/crc.hpp>
#include <cstring>
#include <nifti2_io.h>
#include <random>

namespace boldscope {
namespace {

/// A 3×2×2 image made byte by byte, holding 0 … 11.
template <class Raw = nifti_1_header, class Value = float> struct Crafted {
    Raw raw{};
    std::array<Value, 12> values{};

    explicit Crafted(short dataType = DT_FLOAT32) {
        raw.sizeof_hdr = sizeof raw;
        std::ranges::copy(std::array<short, 8>{3, 3, 2, 2, 1, 1, 1, 1}, raw.dim);
        std::ranges::fill(raw.pixdim, 2);
        raw.datatype = dataType;
        raw.vox_offset = sizeof raw + 4;
        raw.sform_code = 1;
        raw.srow_x[0] = raw.srow_y[1] = raw.srow_z[2] = 2;
        std::memcpy(raw.magic, sizeof raw == 348 ? "n+1" : "n+2", 4);
        std::iota(values.begin(), values.end(), Value{0});
    }
    std::string header() const { return {reinterpret_cast<const char*>(&raw), sizeof raw}; }
    std::string voxels() const { return {reinterpret_cast<const char*>(values.data()), sizeof values}; }
    std::string file() const { return header() + std::string(4, '\0') + voxels(); }
};

template <class Value> std::vector<std::string> bothByteOrders(short dataType) {
    Crafted<nifti_1_header, Value> image(dataType);
    image.raw.scl_slope = 2;
    image.raw.scl_inter = 1;
    const std::string native = image.file();
    nifti_swap_as_nifti1(&image.raw);
    if (sizeof(Value) > 1) nifti_swap_Nbytes(12, sizeof(Value), image.values.data());
    return {native, image.file()};
}

TEST_F(Workspace, EveryRealTypeReadsScaledInEitherByteOrder) {
    for (const auto& files : {bothByteOrders<std::uint8_t>(DT_UINT8), bothByteOrders<std::int8_t>(DT_INT8),
                              bothByteOrders<std::uint16_t>(DT_UINT16), bothByteOrders<std::int16_t>(DT_INT16),
                              bothByteOrders<std::uint32_t>(DT_UINT32), bothByteOrders<std::int32_t>(DT_INT32),
                              bothByteOrders<std::uint64_t>(DT_UINT64), bothByteOrders<std::int64_t>(DT_INT64),
                              bothByteOrders<float>(DT_FLOAT32), bothByteOrders<double>(DT_FLOAT64),
                              bothByteOrders<long double>(DT_FLOAT128)}) {
        for (const std::string& bytes : files) EXPECT_EQ(readImage(write("a.nii", bytes)).values[11], 23);
    }
    EXPECT_TRUE(mentions(refusal([&] { readImage(write("a.nii", Crafted<>(DT_COMPLEX64).file())); }), "complex"));
}

TEST_F(Workspace, EveryContainerGivesTheSameValues) {
    Crafted<> plain;
    plain.raw.scl_slope = NAN;
    const std::string bytes = plain.file();
    Crafted<> extended;
    extended.raw.vox_offset += 32;
    Crafted<> pair;
    pair.raw.vox_offset = 0;
    std::memcpy(pair.raw.magic, "ni1", 4);
    write("pair.hdr", pair.header());
    std::memset(pair.raw.magic, 0, 4);
    write("old.img.gz", gzipped(pair.voxels()));
    write("Séance 1.nii", "another file");
    for (const std::string& file :
         {write("two.nii", Crafted<nifti_2_header>().file()),
          write("Séance 1.nii.gz", gzipped(bytes.substr(0, 360)) + gzipped(bytes.substr(360))),
          write("extended.nii", extended.header() + std::string(36, '\1') + extended.voxels()),
          write("pair.img", pair.voxels()), write("old.hdr", pair.header())}) {
        EXPECT_EQ(readImage(file).values, std::vector(plain.values.begin(), plain.values.end())) << file;
    }
    EXPECT_FALSE(readHeader(path("old.hdr")).geometry.space.isOriented());
}

TEST_F(Workspace, TheSformWinsButAConflictOfHandednessAsks) {
    Crafted<> image;
    image.raw.qform_code = 1;
    image.raw.srow_x[3] = 50;
    EXPECT_EQ(readHeader(write("a.nii", image.file())).geometry.toWorld(0, 3), 50);
    image.raw.srow_x[0] = -2;
    const std::string file = write("a.nii", image.file());
    EXPECT_TRUE(mentions(refusal([&] { readHeader(file); }), "--orientation"));
    EXPECT_EQ(readHeader(file, HeaderForm::Sform).geometry.toWorld(0, 0), -2);
    EXPECT_EQ(readHeader(file, HeaderForm::Qform).geometry.toWorld(0, 0), 2);
}

TEST_F(Workspace, DamagedAndAbsurdImagesAreRefusedByName) {
    const std::string packed = gzipped(Crafted<>().file());
    std::string flipped = packed;
    flipped[flipped.size() - 6] ^= 1;
    Crafted<> huge;
    std::fill_n(huge.raw.dim + 1, 3, 32000);
    Crafted<> negative;
    negative.raw.dim[2] = -2;
    for (const auto& [bytes, cause] : {std::pair(packed.substr(0, packed.size() - 12), "cut short"),
                                       {flipped, "damaged"},
                                       {huge.file(), "limits"},
                                       {negative.file(), "dimension"},
                                       {Crafted<>().header(), "cut short"},
                                       {"", "empty"},
                                       {"onset\tduration", "not a NIfTI"}}) {
        const std::string message = refusal([&, &bytes = bytes] { readImage(write("bad.nii.gz", bytes)); });
        EXPECT_TRUE(mentions(message, cause));
        EXPECT_TRUE(mentions(message, "bad.nii.gz"));
    }
}

TEST_F(Workspace, TheTrHonoursItsUnitAndIsNeverGuessed) {
    const auto trOf = [&](float stored, char units, Facts& facts) {
        Crafted<> run;
        std::ranges::copy(std::array<short, 5>{4, 3, 2, 1, 2}, run.raw.dim);
        run.raw.pixdim[4] = stored;
        run.raw.xyzt_units = units;
        const Settings settings = settingsOf({write("sub-1_bold.nii", run.file())});
        double seconds = 0;
        facts = Executor()
                    .run([&](Executor& executor) { seconds = loadRuns(executor, settings).timings[0].trSeconds; })
                    .facts;
        return seconds;
    };
    Facts facts;
    EXPECT_EQ(trOf(2400, NIFTI_UNITS_MSEC, facts), 2.4);
    for (const float bad : {0.F, 2000.F})
        EXPECT_TRUE(mentions(refusal([&] { trOf(bad, NIFTI_UNITS_SEC, facts); }), "--tr"));
    write("bold.json", R"({"RepetitionTime": 1.5})");
    EXPECT_EQ(trOf(2, NIFTI_UNITS_SEC, facts), 1.5);
    EXPECT_TRUE(std::ranges::find(facts, "TR", &Fact::name)->warning);
}

TEST_F(Workspace, VolumeFilesFormOneRunInNaturalOrder) {
    for (const int scan : {10, 2, 1}) {
        Crafted<> volume;
        volume.values[0] = static_cast<float>(scan);
        volume.values[5] = scan == 2 ? INFINITY : 1;
        write("run/scan" + std::to_string(scan) + ".nii", volume.file());
    }
    const Scans run = readRun(path("run"));
    EXPECT_EQ(run.volumes.scans.readColumn(0), (std::vector<float>{1, 2, 10}));
    EXPECT_EQ(std::ranges::count(run.notFinite, 1), 1);
    EXPECT_TRUE(mentions(describeFile(path("run"), {}).back().value, "--tr"));
}

TEST_F(Workspace, AMapsKindComesFromItsIntentOrSpmsDescriptionOrIsAskedFor) {
    Crafted<> map;
    EXPECT_TRUE(mentions(cli({"threshold", write("a.nii", map.file()), "--out", path("out")}).errors, "--stat"));
    std::strcpy(map.raw.descrip, "SPM{F_[2.0,73.0]} - contrast 1: a");
    const auto results = fresh<Analysis>(settingsOf({write("a.nii", map.file())}, {}, "threshold"));
    const Distribution& found = results->maps[0].map->distribution;
    EXPECT_EQ(std::tuple(found.kind, found.effectDof, found.dof), std::tuple(StatisticKind::F, 2.0, 73.0));
    EXPECT_EQ(results->mask->domain.size(), 11);
}

TEST_F(Workspace, AChecksumIsTheCrcOfTheWholeFile) {
    std::string bytes((32 << 20) + 77, '\0');
    std::ranges::generate(bytes, [random = std::minstd_rand(1)]() mutable { return static_cast<char>(random()); });
    for (const std::size_t size : {std::size_t{0}, std::size_t{9}, std::size_t{16} << 20, bytes.size()}) {
        boost::crc_32_type expected;
        expected.process_bytes(bytes.data(), size);
        EXPECT_EQ(checksumOf(write("file", bytes.substr(0, size)), size), expected.checksum()) << size;
    }
}

} // namespace
} // namespace boldscope
