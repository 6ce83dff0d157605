"""All settings. `config/defaults.yaml` lists them with their meanings."""

from a3d.agents.settings import LlmSettings
from a3d.application.settings import ApplicationSettings
from a3d.backends.settings import HlsSettings
from a3d.coverage.settings import CoverageSettings
from a3d.deps.settings import ExtractSettings
from a3d.dse.settings import DseSettings
from a3d.hls.rtl.settings import TechnologySettings
from a3d.numerics.settings import NumericsSettings
from a3d.profiling.settings import ProfileSettings
from a3d.records import Record
from a3d.report.settings import ReportSettings
from a3d.retrieval.settings import RetrievalSettings
from a3d.tlm.settings import RefmodelSettings
from a3d.workflow.settings import JobSettings


class Config(Record):
    """The settings of one workload's run."""

    application: ApplicationSettings = ApplicationSettings()
    profile: ProfileSettings = ProfileSettings()
    extract: ExtractSettings = ExtractSettings()
    numerics: NumericsSettings = NumericsSettings()
    hls: HlsSettings = HlsSettings()
    technology: TechnologySettings = TechnologySettings()
    dse: DseSettings = DseSettings()
    refmodel: RefmodelSettings = RefmodelSettings()
    coverage: CoverageSettings = CoverageSettings()
    report: ReportSettings = ReportSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    llm: LlmSettings = LlmSettings()
    jobs: JobSettings = JobSettings()
