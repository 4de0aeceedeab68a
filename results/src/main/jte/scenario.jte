@import dev.shakedown.results.folder.RunFolder
@import dev.shakedown.results.report.HtmlModel
@param HtmlModel.Part part
!{var section = part.section();}
<section id="${section.scenario().name()}">
  <h2>${section.scenario().name()} <span class="tag ${section.verdict().toString()}">${section.verdict().toString()}</span></h2>
  <p>${section.scenario().purpose()} <span class="fixed">${section.fixed()}</span></p>
  @for(var table : part.tables())
    @template.table(table)
  @endfor
  @for(String note : section.notes())
    <p class="note">${note}</p>
  @endfor
  !{var signatures = section.signatures();}
  @if(!signatures.isEmpty())
    <table class="signatures">
      <thead><tr><th>trials</th><th class="words">outcome</th><th class="words">signature</th></tr></thead>
      <tbody>
        @for(var signature : signatures)
          <tr>
            <td>${signature.count()}</td>
            <td class="words"><span class="tag fail">${signature.outcome().toString()}</span></td>
            <td class="words cause">
              <b>${signature.text()}</b>
              @if(signature.stack() != null)
                <pre>${signature.stack()}</pre>
              @endif
              @if(signature.timeline() != null)
                <details open="${signature.equals(signatures.get(0))}">
                  <summary>Timeline of trial ${signature.trial()}, from when the fault was found</summary>
                  <pre class="timeline">${signature.timeline()}</pre>
                </details>
              @endif
              <div>
                @if(signature.replay() != null)
                  Replay trial ${signature.trial()}: <code>${signature.replay()}</code>
                @endif
                @if(signature.evidence() != null && RunFolder.isEvidenceFolder(signature.evidence()))
                  <a href="${signature.evidence()}/trial.txt">${signature.evidence()}</a>
                @endif
              </div>
            </td>
          </tr>
        @endfor
      </tbody>
    </table>
  @endif
  @template.gallery(part.gallery())
</section>
