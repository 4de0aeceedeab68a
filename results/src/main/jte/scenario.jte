@import dev.shakedown.results.report.Page
@import dev.shakedown.results.report.Table
@param Page.Part part
!{var section = part.section();}
!{var table = part.table();}
<section id="${section.scenario().name()}">
  <h2>${section.scenario().name()} <span class="tag ${section.verdict().toString()}">${section.verdict().toString()}</span></h2>
  <p>${section.scenario().purpose()} <span class="fixed">${section.fixed()}</span></p>
  <div class="scroll">
    <table>
      <thead>
        <tr>
          @for(int column = 0; column < table.headings().size(); column++)
            <th class="${column < table.wordColumns() ? "words" : null}">${table.headings().get(column)}</th>
          @endfor
        </tr>
      </thead>
      <tbody>
        @for(Table.Row row : table.rows())
          <tr class="${row.failed() ? "failed" : null}">
            @for(int column = 0; column < row.cells().size(); column++)
              <td class="${column < table.wordColumns() ? "words" : null}">${row.cells().get(column)}</td>
            @endfor
          </tr>
        @endfor
      </tbody>
    </table>
  </div>
  @for(String note : section.notes())
    <p class="note">${note}</p>
  @endfor
  @for(String problem : part.gallery().problems())
    <p class="note">${problem}</p>
  @endfor
  <div class="charts">
    @for(var picture : part.gallery().pictures())
      <%-- Batik has escaped all text in the SVG. --%>
      <figure>$unsafe{picture.svg()}</figure>
    @endfor
  </div>
</section>
