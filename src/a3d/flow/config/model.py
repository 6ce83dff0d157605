"""All settings. `config/defaults.yaml` lists them with their meanings."""

from a3d.agents.retrieval.settings import RetrievalSettings
from a3d.agents.settings import LlmSettings
from a3d.application.profiling.settings import ProfileSettings
from a3d.application.settings import ApplicationSettings
from a3d.backends.settings import HlsSettings
from a3d.dse.settings import DseSettings
from a3d.extraction.deps.settings import ExtractSettings
from a3d.flow.report.settings import ReportSettings
from a3d.flow.settings import JobSettings
from a3d.numerics.settings import NumericsSettings
from a3d.support.records import Record
from a3d.technology.settings import TargetSettings, TechnologySettings
from a3d.verification.coverage.settings import CoverageSettings
from a3d.verification.refmodel.settings import RefmodelSettings


class Config(Record):
    """The settings of one workload's run."""

    application: ApplicationSettings = ApplicationSettings()
    profile: ProfileSettings = ProfileSettings()
    extract: ExtractSettings = ExtractSettings()
    numerics: NumericsSettings = NumericsSettings()
    hls: HlsSettings = HlsSettings()
    technology: TechnologySettings = TechnologySettings()
    target: TargetSettings = TargetSettings()
    dse: DseSettings = DseSettings()
    refmodel: RefmodelSettings = RefmodelSettings()
    coverage: CoverageSettings = CoverageSettings()
    report: ReportSettings = ReportSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    llm: LlmSettings = LlmSettings()
    jobs: JobSettings = JobSettings()
