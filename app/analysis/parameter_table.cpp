#include "app/analysis/parameters.hpp"

namespace boldscope {

// NOLINTNEXTLINE(readability-function-size): it is one table
const std::vector<Parameter>& parameters() {
    using enum Job;
    using S = Settings;
    const std::vector all{Analyze, Realign, Transients, Threshold, Group};
    const std::vector runs{Analyze, Transients};
    const std::vector moving{Analyze, Transients, Realign};
    const std::vector maps{Analyze, Transients, Threshold, Group};
    const std::vector models{Analyze, Group};
    // clang-format off
    static const std::vector<Parameter> table{
        {"tr", "TR", &S::tr, Section::Data, Stage::Scans, moving, "s",
         "Time between scans. Unset: the sidecar's, else the header's.", {0.01, 60, 0.1}},
        {"mask", "Mask", &S::mask, Section::Data, Stage::Mask, maps, "FILE",
         "The voxels to analyse, on any grid. Unset: computed from the data."},
        {"orientation", "Orientation", &S::orientation, Section::Data, Stage::Load, all, "",
         "Which of a header's two forms to believe. auto takes the sform, and stops if they disagree on left and "
         "right.", {}, {"auto", "sform", "qform"}},
        {"stat", "Statistic", &S::stat, Section::Data, Stage::Contrast, {Threshold}, "",
         "What the map holds. auto takes it from the NIfTI intent or SPM's description.", {}, {"auto", "z", "t", "F"}},
        {"dof", "Degrees of freedom", &S::dof, Section::Data, Stage::Contrast, {Threshold}, "N[,N]",
         "Of t, or of F's numerator and denominator."},
        {"smoothness", "Smoothness", &S::smoothness, Section::Data, Stage::Smoothness, {Threshold}, "mm",
         "FWHM of the residuals behind the map, which an rft threshold needs.", {0.01, 100, 0.5}},

        {"drop", "Drop scans", &S::drop, Section::Preprocess, Stage::Scans, runs, "N",
         "Leading scans to leave out. Unset: those brighter than the rest. Onsets stay on the file's clock.",
         {0, 100000}},
        {"realign", "Realign", &S::realign, Section::Preprocess, Stage::Motion, runs, "",
         "Rigid motion correction. auto skips preprocessed files and data that cannot be registered.", {},
         {"auto", "on", "off"}},
        {"reference", "Reference", &S::reference, Section::Preprocess, Stage::Motion, moving, "SCAN|FILE",
         "A scan of the first run, counted from 0, or an image such as an SBRef. Unset: the most typical scan."},
        {"slice-timing", "Slice timing", &S::sliceTiming, Section::Preprocess, Stage::Scans, runs, "",
         "auto corrects it where the sidecar gives SliceTiming and it is not corrected yet.", {}, {"auto", "off"}},
        {"reference-time", "Reference time", &S::referenceTime, Section::Preprocess, Stage::Scans, runs, "TR",
         "The moment within the TR that a scan stands for. Unset: the sidecar's StartTime, else 0.5.", {0, 1, 0.05}},
        {"fwhm", "Smoothing", &S::fwhm, Section::Preprocess, Stage::Smooth, runs, "mm",
         "FWHM of the Gaussian, normalised within the mask; 0 for none.", {0, 100, 1}},

        {"anat", "T1", &S::anat, Section::Anatomy, Stage::Register, runs, "FILE",
         "The subject's T1. The run is registered to it, and it becomes the underlay."},
        {"anat-start", "Nudge", &S::anatStart, Section::Anatomy, Stage::Register, runs, "X,Y,Z,RX,RY,RZ",
         "Where registration starts from, in mm and degrees, in place of its coarse search."},
        {"space", "Space", &S::space, Section::Anatomy, Stage::Register, {Analyze}, "",
         "mni resamples the estimates to the template by an affine registration, and tests there.", {},
         {"native", "mni"}},
        {"template", "Template", &S::templateFile, Section::Anatomy, Stage::Register, {Analyze}, "FILE",
         "A T1 template of the brain alone, in MNI space. Unset: mricron-data's."},
        {"resolution", "Resolution", &S::resolution, Section::Anatomy, Stage::Register, {Analyze}, "mm",
         "Voxel size in MNI space.", {1, 8, 0.5}},
        {"atlas", "Atlas", &S::atlas, Section::Anatomy, Stage::Threshold, maps, "FILE",
         "A label image in MNI space that names the clusters. Unset: AAL."},

        {"events", "Events", &S::events, Section::Model, Stage::Design, runs, "FILE",
         "BIDS events, once per run; or FSL three-column files, equally many per run. Unset: the run's own."},
        {"event-table", "Edited events", &S::eventTables, Section::Model, Stage::Design, runs, "TEXT",
         "The text of an events file, once per run, as the window's editor leaves it. It overrides --events."},
        {"design", "Design", &S::designs, Section::Model, Stage::Design, {Analyze, Transients, Group}, "FILE",
         "A complete matrix with a header row, or FSL's design.mat; once per run, or one for all."},
        {"hrf", "HRF", &S::hrf, Section::Model, Stage::Design, runs, "",
         "The haemodynamic response that events are convolved with.", {},
         {"spm", "spm+derivative", "spm+derivative+dispersion", "glover", "glover+derivative",
          "glover+derivative+dispersion", "fir", "boxcar"}},
        {"hrf-delay", "HRF delay", &S::hrfDelay, Section::Model, Stage::Design, runs, "s",
         "Shifts the response later, or earlier if negative.", {-6, 6, 0.1}},
        {"fir-bins", "FIR bins", &S::firBins, Section::Model, Stage::Design, runs, "N",
         "Scans that the FIR model follows each event for.", {1, 128}},
        {"modulator", "Modulators", &S::modulators, Section::Model, Stage::Design, runs, "COLUMN",
         "A column of the events whose centred values give each condition a regressor CONDITION_x_COLUMN."},
        {"high-pass", "High-pass", &S::highPass, Section::Model, Stage::Design, runs, "s",
         "Cosines with longer periods are modelled as drift; 0 for none. Unset: 128, or FEAT's for its design.mat.", {0, 100000, 16}},
        {"confounds", "Confounds", &S::confounds, Section::Model, Stage::Scans, runs, "FILE",
         "An fMRIPrep table, an SPM or FSL motion file, or any numeric table, once per run."},
        {"confound-columns", "Columns", &S::confoundColumns, Section::Model, Stage::Scans, runs, "LIST",
         "Names, patterns, or motion, motion12, motion24, wm_csf, global, acompcor, outliers, all, none. Unset: the "
         "six motion parameters."},
        {"censor-fd", "Censor above", &S::censorFd, Section::Model, Stage::Scans, runs, "mm",
         "Leaves out scans whose framewise displacement is larger.", {0.01, 100, 0.1}},
        {"noise", "Noise", &S::noise, Section::Model, Stage::Fit, {Analyze}, "",
         "auto is an autoregression over 24 s, pooled among neighbours, which keeps false positives nominal.", {},
         {"auto", "ols", "ar1", "ar2", "ar3", "ar4", "ar6", "ar8", "ar12", "ar16", "ar24"}},
        {"test", "Test", &S::test, Section::Model, Stage::Design, {Group}, "",
         "two-sample and paired compare the first maps with the rest, in the order given.", {},
         {"one-sample", "two-sample", "paired"}},
        {"split", "First group", &S::split, Section::Model, Stage::Design, {Group}, "N",
         "How many maps the first group of a two-sample test has. Unset: half.", {1, 100000}},
        {"covariates", "Covariates", &S::covariates, Section::Model, Stage::Design, {Group}, "FILE",
         "A table with a row per subject: by participant_id in the maps' paths, or without one in order. Its columns are centred."},
        {"covariate-columns", "Columns", &S::covariateColumns, Section::Model, Stage::Design, {Group}, "LIST",
         "Which columns of the covariates to use; in bids, of participants.tsv. Unset: all; in bids, none."},

        {"contrast", "t contrasts", &S::contrasts, Section::Contrast, Stage::Model, models, "NAME=SUM",
         "Such as 'places=house+scene-2*face'. Unset: each condition against baseline."},
        {"f-contrast", "F contrasts", &S::fContrasts, Section::Contrast, Stage::Model, models, "NAME=SUM;SUM",
         "Such as 'any=a-b;b-c'."},

        {"threshold", "Threshold", &S::threshold, Section::Threshold, Stage::Threshold, maps, "METHOD:LEVEL",
         "none, z, t, p, fdr, bonferroni, rft, perm-voxel, perm-extent, perm-mass or perm-tfce."},
        {"sided", "Sides", &S::sided, Section::Threshold, Stage::Permute, maps, "",
         "Two-sided puts half the level in each tail.", {}, {"two", "positive", "negative"}},
        {"connectivity", "Connectivity", &S::connectivity, Section::Threshold, Stage::Permute, maps, "",
         "Voxels join by faces (6), also edges (18), or also corners (26).", {}, {"6", "18", "26"}},
        {"min-voxels", "Least voxels", &S::minVoxels, Section::Threshold, Stage::Threshold, maps, "N",
         "Smaller clusters are hidden. This is no correction.", {1, 1e7}},
        {"cluster-p", "Cluster-forming p", &S::clusterP, Section::Threshold, Stage::Permute, models, "P",
         "The voxel threshold under perm-extent and perm-mass.", {1e-9, 0.25, 0.001}},
        {"permutations", "Permutations", &S::permutations, Section::Threshold, Stage::Permute, models, "N",
         "Shuffles, the observed data included; all of them where fewer exist.", {2, 1e7, 1000}},
        {"seed", "Seed", &S::seed, Section::Threshold, Stage::Permute, models, "N",
         "Gives the same shuffles on every back end.", {0, 2147483647}},

        {"widths", "Widths", &S::widths, Section::Transients, Stage::Transients, {Transients, Analyze}, "scans",
         "The longest boxcar that is searched for.", {1, 256}},
        {"transients-of", "Search in", &S::transientsOf, Section::Transients, Stage::Transients, {Transients, Analyze},
         "", "The series less drift and confounds, or the residuals of the whole model.", {}, {"series", "residuals"}},

        {"backend", "Back end", &S::backend, Section::Compute, Stage::Load, all, "",
         "auto takes the GPU, unless there is none or the job would end before CUDA has started.", {},
         {"auto", "cuda", "cpu"}},
        {"threads", "Threads", &S::threads, Section::Compute, Stage::Load, all, "N",
         "Unset: all the cores that the process may use.", {1, 4096}},
    };
    // clang-format on
    return table;
}

} // namespace boldscope
