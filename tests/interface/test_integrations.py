import pickle
import shutil
import subprocess
import sys

import pytest

import segformer
from segformer import integrations
from segformer.model.checkpoints.checkpoint import SHIPPED
from tests.doc_examples import python_of
from tests.interface.test_chunking import GUIDE, words

pytestmark = pytest.mark.slow
REPEATED = "Bees dance. " * 12


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(SHIPPED / "english-fast", tmp_path / "tuned")


def expected(model):
    results = segformer.segment([GUIDE, REPEATED], model=model, max_size=10, min_size=4, length=words)
    return [(each.text, each.start_char, each.end_char) for result in results for each in result.segments]


def test_langchain_keeps_metadata_and_offsets(model):
    from langchain_core.documents import Document

    splitter = integrations.SegFormerTextSplitter(chunk_size=10, length_function=words, min_size=4, model=model)
    given = [Document(text, metadata={"tags": [number]}) for number, text in enumerate([GUIDE, "", REPEATED])]
    chunks = splitter.transform_documents(given)
    assert [
        (each.page_content, each.metadata["start_index"], each.metadata["end_index"]) for each in chunks
    ] == expected(model)
    assert (chunks[0].metadata["headings"], chunks[-1].metadata["tags"]) == ("Guide", [2])
    assert chunks[-1].metadata["tags"] is not given[-1].metadata["tags"] and splitter.split_text("") == []
    with pytest.raises(segformer.UserError, match="never overlap"):
        integrations.SegFormerTextSplitter(chunk_overlap=200)
    with pytest.raises(segformer.UserError, match="nowhere is neither"):
        integrations.SegFormerTextSplitter(model="nowhere").split_text("Bees dance.")


def test_llama_index_keeps_metadata_offsets_and_links_in_a_pipeline(model):
    from llama_index.core import Document
    from llama_index.core.ingestion import IngestionPipeline

    parser = integrations.SegFormerNodeParser(chunk_size=10, length_function=words, min_size=4, model=model)
    given = [Document(text=text, metadata={"page": number}) for number, text in enumerate([GUIDE, "", REPEATED])]
    nodes = IngestionPipeline(transformations=[pickle.loads(pickle.dumps(parser))]).run(documents=given)
    assert [(each.text, each.start_char_idx, each.end_char_idx) for each in nodes] == expected(model)
    assert (nodes[0].metadata, nodes[-1].metadata) == ({"headings": "Guide", "page": 0}, {"page": 2})
    assert nodes[-1].ref_doc_id == given[-1].id_ and nodes[0].next_node.node_id == nodes[1].node_id
    bare = integrations.SegFormerNodeParser(include_metadata=False, method="c99")
    assert bare.get_nodes_from_documents(given)[0].metadata == {}
    assert integrations.SegFormerNodeParser.from_dict(bare.to_dict()).options == bare.options
    with pytest.raises((pickle.PicklingError, AttributeError)):
        pickle.dumps(integrations.SegFormerNodeParser(length_function=lambda text: 1))


def test_a_chunks_label_is_in_its_metadata():
    from llama_index.core import Document

    def method(sentences, paragraph_starts):
        return [{"start": 0, "label": "dance"}, {"start": 6}]

    documents = integrations.SegFormerTextSplitter(method=method, add_start_index=False).create_documents([REPEATED])
    nodes = integrations.SegFormerNodeParser(method=method).get_nodes_from_documents([Document(text=REPEATED)])
    assert [each.metadata for each in documents] == [each.metadata for each in nodes] == [{"label": "dance"}, {}]


def test_the_examples_of_the_manual_run():
    names = {}
    exec(python_of("docs/chunking.md"), names)
    assert len(names["documents"]) == len(names["nodes"]) == 2


def test_the_libraries_stay_optional():
    code = "import sys, segformer.integrations, segformer; segformer.segment; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "segformer.interface" in loaded and "langchain" not in loaded and "llama_index" not in loaded
