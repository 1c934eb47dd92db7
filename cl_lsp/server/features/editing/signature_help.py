"""The parameters of the call that is being written."""

from lsprotocol import types

from cl_lsp.analysis.editing.signatures import Overload, call_at
from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.language_server import Server

_SUPPORT = "text_document.signature_help.signature_information"


def register(server: Server) -> None:
    indexes = indexes_of(server)

    @server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","], [")"]))
    async def signature_help(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
        if (document := server.documents.get(params.text_document.uri)) is None:
            return None
        reading = await indexes.prompt(document) or await indexes.in_string(document, params.position)
        call = call_at(reading.view, reading.offset(params.position), reading.sources) if reading else None
        if call is None:
            return None
        takes_offsets = bool(server.client.capability(f"{_SUPPORT}.parameter_information.label_offset_support"))
        signatures = [_information(signature, call.argument, takes_offsets) for signature in call.signatures]
        return types.SignatureHelp(signatures, call.fitting, signatures[call.fitting].active_parameter)


def _information(signature: Overload, argument: int, takes_offsets: bool) -> types.SignatureInformation:
    """Editors find a parameter's text by searching the label, so offsets are given where that would go wrong."""
    label, parameters = signature.label, []
    position = max(0, label.find(f"({', '.join(signature.parameters)})"))
    for parameter in signature.parameters:
        start = label.find(parameter, position)
        position = start + len(parameter)
        needs_offsets = takes_offsets and label.isascii() and label.find(parameter) != start
        parameters.append(types.ParameterInformation((start, position) if needs_offsets else parameter))
    # Left unset, this is sent as null, which tells the editor that no parameter is active.
    active = min(argument, len(parameters) - 1) if parameters and signature.takes(argument) else argument
    return types.SignatureInformation(label, signature.description or None, parameters, active)
